#include "model/verdict.h"

#include "model/text.h"

#include <signal.h>
#include <sys/wait.h>

enum { FEWEST_SAMPLES = 25, FEWEST_AFTER_GREAT_GAIN = 5 };

/* In percent of the old total: too much to pass in silence, whatever the threshold. */
static const double NOTABLE_PERCENT = 10;
static const double MOST_PERCENT = 50;

static const char *const side_names[] = {[OLD] = "old", [NEW] = "new"};

static bool has_outcome(const struct runs *runs, bool (*test)(const struct process *process))
{
    for (guint i = 0; i < runs->all->len; i++)
        if (test(runs_at(runs, i)->last))
            return true;
    return false;
}

/* A server is measured until it is told to stop. */
static bool was_stopped(const struct process *process)
{
    int status = process->wait_status;

    return status > 0 && WIFSIGNALED(status) &&
           (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGINT);
}

static bool was_cut_short(const struct process *process)
{
    bool is_from_linux = process->header.clock != GMON_CLOCK_INTERRUPT && !process->is_gmon_out;

    return process->wait_status == UNKNOWN_STATUS
               ? is_from_linux && !process->header.finished && !process->is_live
               : was_stopped(process);
}

static char *find_failure(const struct runs runs[2], int side)
{
    for (guint i = 0; i < runs[side].all->len; i++) {
        const struct process *process = runs_at(&runs[side], i)->last;
        if (process->wait_status <= 0 || was_stopped(process))
            continue;
        g_autofree char *ending = text_ending(process->wait_status);
        return g_strdup_printf("the %s command %s; --ignore-failure compares it anyway",
                               side_names[side], ending);
    }
    if (has_outcome(&runs[side], was_cut_short) && !has_outcome(&runs[!side], was_cut_short))
        return g_strdup_printf("the %s command was killed or crashed, and the %s one was not; "
                               "--ignore-failure compares them anyway",
                               side_names[side], side_names[!side]);
    return NULL;
}

static bool has_clock(const struct profile *profile, bool is_wall)
{
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        if ((process->header.clock == GMON_CLOCK_WALL) == is_wall)
            return true;
    }
    return false;
}

/* A program that has become much faster needs only enough to show that it did its work. */
static bool lacks_samples(const struct changes *changes, int side)
{
    const struct summary *summary = &changes->summaries[side];
    bool is_great_gain = side == NEW && changes->whole.self[NEW] < changes->whole.self[OLD] / 2;

    return summary->is_exact ? !summary->unfiltered_weight
                             : summary->unfiltered_samples <
                                   (is_great_gain ? FEWEST_AFTER_GREAT_GAIN : FEWEST_SAMPLES);
}

static char *find_obstacle(const struct changes *changes, bool allows_failure)
{
    const struct runs *runs = changes->spread.runs;

    if ((has_clock(runs[OLD].profile, true) || has_clock(runs[NEW].profile, true)) &&
        (has_clock(runs[OLD].profile, false) || has_clock(runs[NEW].profile, false)))
        return g_strdup("the clocks differ: one profile is of wall time and another of CPU time");
    char *failure = allows_failure ? NULL : find_failure(runs, OLD) ?: find_failure(runs, NEW);
    if (failure)
        return failure;
    if (runs[OLD].jobs != runs[NEW].jobs)
        return g_strdup_printf("the old profile adds up runs of %u different commands, and the new "
                               "one of %u",
                               runs[OLD].jobs, runs[NEW].jobs);
    for (int side = OLD; side <= NEW; side++) {
        const struct summary *summary = &changes->summaries[side];
        if (lacks_samples(changes, side))
            return g_strdup_printf("the %s profile has too few samples: %" G_GUINT64_FORMAT
                                   "; give it more work, more runs or a higher --hz",
                                   side_names[side], summary->unfiltered_samples);
    }
    return NULL;
}

static const struct change *find_largest(const struct changes *changes,
                                         bool (*counts)(const struct change *change))
{
    const struct change *largest = NULL;
    const struct change *change;

    for (guint i = 0; (change = changes_at(changes, i)); i++)
        if (counts(change) && change->growth > (largest ? largest->growth : 0))
            largest = change;
    return largest;
}

static bool is_real_and_named(const struct change *change)
{
    return change_is_real(change) && !change->is_unmatched;
}

static bool is_lost_in_spread(const struct change *change)
{
    return change->growth > change->sampling_noise && !change_is_real(change);
}

static double growth_of(const struct changes *changes, const struct change *change)
{
    return change ? changes_percent(changes, change->growth) : 0;
}

static struct verdict blame(const struct changes *changes, const struct change *culprit,
                            double threshold)
{
    return (struct verdict){
        REGRESSED, g_strdup_printf("%s grew by %.1f%% of the old total, which is above %g%%",
                                   culprit->name, growth_of(changes, culprit), threshold)};
}

static struct verdict pass(const struct changes *changes, double threshold)
{
    const struct change *change;
    double most = 0;

    for (guint i = 0; (change = changes_at(changes, i)); i++)
        most = MAX(most, changes_percent(changes, change->growth + change->noise));
    return (struct verdict){
        PASSED, most <= threshold
                    ? g_strdup_printf("nothing grew by more than %g%% of the old total", threshold)
                    : g_strdup_printf("no growth above %g%% of the old total was found, though the "
                                      "noise could hide up to %.1f%%",
                                      threshold, most)};
}

struct verdict verdict_of(const struct changes *changes, double threshold, bool allows_failure)
{
    char *obstacle = find_obstacle(changes, allows_failure);
    const struct change *named = find_largest(changes, is_real_and_named);
    const struct change *any = find_largest(changes, change_is_real);
    const struct change *unsure = find_largest(changes, is_lost_in_spread);
    double nameless =
        changes_percent(changes, (double)MAX(changes->nameless[OLD], changes->nameless[NEW]));

    if (obstacle)
        return (struct verdict){UNJUDGED, obstacle};
    if (growth_of(changes, named) > threshold)
        return blame(changes, named, threshold);
    if (nameless > CLAMP(threshold, NOTABLE_PERCENT, MOST_PERCENT))
        return (struct verdict){
            UNJUDGED, g_strdup_printf("%.0f%% of the time is in code that has no names on one "
                                      "side or both, so its functions cannot be compared",
                                      MIN(nameless, 100))};
    if (growth_of(changes, any) > threshold)
        return blame(changes, any, threshold);
    if (growth_of(changes, unsure) > MAX(threshold, NOTABLE_PERCENT))
        return (struct verdict){
            UNJUDGED, g_strdup_printf("%s seems to have grown by %.1f%% of the old total, but the "
                                      "runs differ too much to tell; make more of them",
                                      unsure->name, growth_of(changes, unsure))};
    return pass(changes, threshold);
}

bool verdict_is_settled(const struct changes *changes, double threshold, bool counts_gains)
{
    const double for_looking_again = 1.25; /* each look is another chance of a fluke */
    const struct change *change;
    bool all_are_within = true;

    if (lacks_samples(changes, OLD) || lacks_samples(changes, NEW))
        return false;
    for (guint i = 0; (change = changes_at(changes, i)); i++) {
        double size = counts_gains ? ABS(change->growth) : change->growth;
        if (changes_percent(changes, size - for_looking_again * change->noise) > threshold)
            return true;
        all_are_within &= changes_percent(changes, size + change->noise) <= threshold;
    }
    return all_are_within;
}
