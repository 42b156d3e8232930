/* A summary in words. */
#include "conventions.h"
#include "model/advice.h"
#include "model/summary.h"
#include "model/text.h"
#include "model/waits.h"

/* Smaller amounts are not worth a sentence. */
static const double NOTABLE_SHARE = 0.005;
static const double NEARLY = 0.95;
enum { USUAL_LOADING_NS = 20000000 };

char *summary_amount(const struct summary *summary, guint64 weight)
{
    return summary->counts_instructions ? text_magnitude(weight) : text_duration((double)weight);
}

const char *summary_clock_name(const struct process *process)
{
    static const char *const names[] = {GMON_CLOCK_NAMES, [GMON_CLOCK_INTERRUPT] = "interrupt",
                                        [GMON_CLOCK_INSTRUCTIONS] = "instructions"};
    guint32 clock = process->header.clock;

    return clock && clock < G_N_ELEMENTS(names) ? names[clock] : "unknown";
}

static char *describe_totals(const struct summary *summary)
{
    const struct process *process = summary->main_process;
    g_autofree char *amount =
        summary->is_exact ? text_count(summary->weight) : summary_amount(summary, summary->weight);
    g_autofree char *samples = text_count(summary->samples);
    g_autofree char *period = text_count(process->header.rate);
    g_autofree char *processes = text_count(summary->processes);
    g_autofree char *threads = text_count(summary->threads);
    GString *line = g_string_new(amount);

    if (!summary->counts_instructions)
        g_string_append_printf(line, " of %s time in %s sample%s",
                               summary->is_wall_time ? "wall" : "CPU", samples,
                               summary->samples == 1 ? "" : "s");
    else if (summary->is_exact || !summary->has_recordings)
        g_string_append(line, summary->is_exact ? " instructions, each counted" : " instructions");
    else
        g_string_append_printf(line, " instructions, from %s bursts (one in %s blocks)", samples,
                               period);
    if (summary->has_stacks)
        g_string_append_printf(line, " (%s clock, %u Hz)", summary_clock_name(process),
                               process->header.rate);
    if (summary->has_recordings)
        g_string_append_printf(line, "; %s process%s, %s thread%s", processes,
                               summary->processes == 1 ? "" : "es", threads,
                               summary->threads == 1 ? "" : "s");
    g_autofree char *elapsed = text_duration((double)summary->elapsed);
    g_autofree char *cpu_time = text_duration((double)summary->cpu_time);
    if (summary->has_elapsed && summary->has_stacks)
        g_string_append_printf(line, "; %s elapsed", elapsed);
    if (summary->has_states)
        g_string_append_printf(line, ", %s of CPU time", cpu_time);
    return g_string_free(line, false);
}

static double percent(guint64 part, guint64 whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void note_share(GPtrArray *lines, guint64 part, guint64 whole, const char *what)
{
    if ((double)part > NOTABLE_SHARE * (double)whole)
        g_ptr_array_add(lines, g_strdup_printf("%.1f%% %s", percent(part, whole), what));
}

static void note_time(GPtrArray *lines, guint64 time, guint64 whole, const char *what)
{
    g_autofree char *amount = text_duration((double)time);

    if ((double)time > 4 * NOTABLE_SHARE * (double)whole)
        g_ptr_array_add(lines, g_strdup_printf("%s more %s", amount, what));
}

static void describe_port_samples(const struct summary *summary, GPtrArray *lines)
{
    bool has_whole_stacks = summary->main_process->has_whole_stacks;
    g_autofree char *cuts = g_strdup_printf("%.1f%% of the stacks are cut",
                                            percent(summary->cut_weight, summary->weight));

    g_ptr_array_add(
        lines,
        g_strdup_printf(
            "%s; %" G_GUINT64_FORMAT " samples dropped (%.1f%%)",
            has_whole_stacks ? cuts : "stacks hold a caller only where the link register told it",
            summary->dropped_samples, percent(summary->dropped_weight, summary->available)));
    if (summary_has_lower_bounds(summary))
        g_ptr_array_add(lines,
                        g_strdup_printf("totals are lower bounds; %s",
                                        has_whole_stacks
                                            ? "docs/ports.md says what cuts a stack"
                                            : "a buffer of 32 KiB or more holds whole stacks"));
    advice_add_for_port(summary, lines);
    note_share(lines, summary->held_off_weight, summary->weight,
               "passed with interrupts masked or in another's handler, and is shown "
               "as " GMON_HELD_OFF_LANDMARK " where they were let in again");
    note_share(lines, summary->estimated_weight, summary->available,
               "met a full table and was pooled, which widens the errors; use a larger buffer or "
               "gmon_flush");
}

static void note_low_rate(const struct summary *summary, GPtrArray *lines)
{
    enum { FEWEST_TO_JUDGE = 25 };
    double samples = (double)summary->on_ticks.samples;
    double expected = summary->on_ticks.expected_samples;

    if (summary->was_slowed &&
        summary_achieved_rate(summary) < NEARLY * summary->main_process->header.rate)
        g_ptr_array_add(lines,
                        g_strdup_printf("samples came at only %.0f Hz, so as to take at most "
                                        "a twentieth of each thread's time",
                                        summary_achieved_rate(summary)));
    else if (summary->weight == summary->unfiltered_weight && expected > FEWEST_TO_JUDGE &&
             samples < expected / 2)
        g_ptr_array_add(lines,
                        g_strdup_printf("samples came at only %.0f Hz, which widens the "
                                        "errors; --clock perf does not need the kernel's tick",
                                        samples / summary->on_ticks.seconds));
}

static void describe_samples(const struct summary *summary, GPtrArray *lines)
{
    guint64 whole = summary->available;

    g_ptr_array_add(
        lines, g_strdup_printf("%.1f%% of the %s time was sampled; %" G_GUINT64_FORMAT
                               " stacks cut (%.1f%%), %" G_GUINT64_FORMAT " dropped (%.1f%%)",
                               percent(summary->sampled_weight, whole),
                               summary->is_wall_time ? "wall" : "CPU", summary->cut_samples,
                               percent(summary->cut_weight, summary->weight),
                               summary->dropped_samples, percent(summary->dropped_weight, whole)));
    note_share(lines, summary->estimated_weight, whole,
               "came after a thread's last sample or in threads too short for one; its place is "
               "estimated");
    note_low_rate(summary, lines);
    advice_add(summary, lines);
}

static void describe_bursts(const struct summary *summary, GPtrArray *lines)
{
    g_ptr_array_add(lines, g_strdup("an emulator's profile holds no stacks, and says nothing of "
                                    "how long an instruction takes"));
    if (summary->dropped_weight)
        g_ptr_array_add(lines,
                        g_strdup_printf("%.1f%% was dropped, for lack of room",
                                        percent(summary->dropped_weight, summary->available)));
}

static void describe_coverage(const struct summary *summary, GPtrArray *lines)
{
    guint64 whole = summary->available;

    if (summary->main_process->header.clock == GMON_CLOCK_INTERRUPT)
        describe_port_samples(summary, lines);
    else if (summary->counts_instructions)
        describe_bursts(summary, lines);
    else
        describe_samples(summary, lines);
    note_share(lines, summary->paused_weight, whole, "passed while sampling was paused");
    note_share(lines, whole - summary->unfiltered_weight - summary->paused_weight, whole,
               "was not seen, and is not shown");
    note_time(lines, summary->unrecorded_children, whole,
              "went to starting child processes, or to ones that are not in this profile");
    if (summary->unrecorded_earlier > USUAL_LOADING_NS && !summary->is_wall_time)
        note_time(
            lines, summary->unrecorded_earlier, whole,
            "went to loading the program, or to ones before an exec that are not in this profile");
    if (summary->dropped_calls)
        g_ptr_array_add(
            lines, g_strdup_printf("%" G_GUINT64_FORMAT " %s were not counted, for lack of room%s",
                                   summary->dropped_calls,
                                   summary->counts_instructions ? "ranges and branches" : "calls",
                                   summary->main_process->header.clock == GMON_CLOCK_INTERRUPT
                                       ? " or during a flush"
                                       : ""));
    if (summary->untimed_calls)
        g_ptr_array_add(lines,
                        g_strdup_printf("%" G_GUINT64_FORMAT
                                        " calls were too deep to be timed apart from their callers",
                                        summary->untimed_calls));
    if (summary->live_processes)
        g_ptr_array_add(
            lines, g_strdup_printf("still running: %u of the processes", summary->live_processes));
    if (summary->killed_processes)
        g_ptr_array_add(lines, g_strdup_printf("ended without writing gmon.out: %u of the "
                                               "processes; gmonprof export --format gmon makes one",
                                               summary->killed_processes));
}

/* Less than a tenth of a second is starting and ending. */
static void point_to_wall_clock(const struct summary *summary, GPtrArray *lines)
{
    enum { LEAST_WAITING_NS = 100000000 };
    guint64 used = summary->available + summary->unrecorded_children + summary->unrecorded_earlier;

    if (!summary->is_wall_time && summary->has_stacks && summary->elapsed > 2 * used &&
        summary->elapsed > used + LEAST_WAITING_NS)
        g_ptr_array_add(
            lines, g_strdup_printf("it was off the CPU for %.0f%% of the run, which is not shown; "
                                   "gmonprof record --clock wall shows what it waited for",
                                   100 - percent(used, summary->elapsed)));
}

static void describe_selection(const struct summary *summary, GPtrArray *lines)
{
    const struct profile *profile = summary->profile;
    guint64 kept = summary->weight + profile->idle.weight;
    g_autofree char *from = text_instant(profile->shown.from);
    g_autofree char *to = text_instant(profile->shown.to);
    g_autofree char *part = g_strdup_printf(", from %s to %s", from, to);
    g_autofree char *idle = text_duration((double)profile->idle.weight);

    if (kept != summary->unfiltered_weight)
        g_ptr_array_add(
            lines, g_strdup_printf("the filters keep %.1f%% of the profile%s; shares are of that",
                                   percent(kept, summary->unfiltered_weight),
                                   profile->shown.is_narrowed ? part : ""));
    if (profile->has_hidden_frames)
        g_ptr_array_add(lines, g_strdup("self time includes that of the hidden functions called"));
    if (profile->idle.threads)
        g_ptr_array_add(lines, g_strdup_printf("%u threads only idled, for %s more (mostly: %s); "
                                               "--idle shows them",
                                               profile->idle.threads, idle,
                                               waits_kind_name(profile->idle.chief_wait)));
}

char **summary_describe(const struct summary *summary)
{
    GPtrArray *lines = g_ptr_array_new();
    const struct process *process = summary->main_process;

    g_ptr_array_add(lines, g_strdup(process->command[0] ? process->command : process->label));
    g_ptr_array_add(lines, describe_totals(summary));
    if (summary->has_recordings)
        describe_coverage(summary, lines);
    else
        g_ptr_array_add(lines, g_strdup("a gmon.out holds no stacks, so total time is self time"));
    point_to_wall_clock(summary, lines);
    describe_selection(summary, lines);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, false);
}
