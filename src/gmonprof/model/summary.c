#include "model/summary.h"

#include "conventions.h"
#include "model/text.h"

#include <math.h>

/* Smaller amounts are not worth a sentence. */
static const double NOTABLE_SHARE = 0.005;

static void add_nodes(struct summary *summary, const struct profile *profile)
{
    g_autofree bool *is_cut = g_new(bool, profile->nodes->len);
    g_autofree bool *has_time = g_new0(bool, profile->threads->len);
    double sampled = 0;
    double squares = 0;

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = &g_array_index(profile->nodes, struct node, i);

        is_cut[i] = node->site == SITE_CUT || (node->parent != NO_NODE && is_cut[node->parent]);
        summary->weight += node->weight;
        summary->samples += node->samples;
        summary->cut_weight += is_cut[i] ? node->weight : 0;
        summary->cut_samples += is_cut[i] ? node->samples : 0;
        if (node->weight && node->site != SITE_DROPPED && !has_time[node->thread]) {
            has_time[node->thread] = true;
            summary->threads++;
        }
        if (node->samples) {
            sampled += (double)node->weight;
            squares += (double)node->weight * (double)node->weight / node->samples;
        }
    }
    for (guint i = 0; i < profile->processes->len; i++)
        squares +=
            ((const struct process *)g_ptr_array_index(profile->processes, i))->pooling_variance *
            sampled / (double)MAX(summary->unfiltered_weight, 1);
    summary->effective_samples = squares > 0 ? sampled * sampled / squares : 0;
}

static guint64 excess(guint64 amount, guint64 over)
{
    return amount > over ? amount - over : 0;
}

static void add_processes(struct summary *summary, const struct profile *profile)
{
    guint64 cpu_time = 0;
    guint64 whole_runs = 0;

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        const struct gmon_header *header = &process->header;

        cpu_time += header->cpu_time;
        whole_runs += header->is_first ? header->cpu_time + header->children_cpu_time : 0;
        summary->estimated_weight += header->estimated_weight;
        summary->paused_weight += header->paused_weight;
        summary->dropped_weight += header->dropped_weight;
        summary->dropped_samples += header->dropped_samples;
        summary->dropped_calls += header->dropped_calls;
        summary->untimed_calls += process->untimed_calls;
        summary->is_wall_time |= header->clock == GMON_CLOCK_WALL;
        summary->counts_instructions = process_counts_instructions(process);
        summary->is_exact &=
            summary->counts_instructions && !process->is_gmon_out && header->rate == 1;
        summary->has_recordings |= !process->is_gmon_out;
        summary->has_stacks |= !process->is_gmon_out && !summary->counts_instructions;
        if (!process->is_selected)
            continue;
        summary->processes++;
        summary->live_processes += process->is_live;
        summary->killed_processes += !process->is_live && !header->finished;
        if (!summary->main_process || header->is_first)
            summary->main_process = process;
    }
    guint64 accounted = summary->unfiltered_weight + summary->paused_weight;
    summary->elapsed = summary->is_wall_time ? accounted : MAX(cpu_time, accounted);
    summary->unrecorded_children = summary->is_wall_time ? 0 : excess(whole_runs, summary->elapsed);
    summary->sampled_weight = excess(summary->unfiltered_weight, summary->estimated_weight);
}

struct summary summary_of(const struct profile *profile)
{
    struct summary summary = {
        .unfiltered_weight = profile->weight_before_filters,
        .is_exact = true,
    };

    for (guint i = 0; i < profile->functions->len; i++)
        summary.has_calls |=
            ((const struct function *)g_ptr_array_index(profile->functions, i))->calls > 0;

    add_nodes(&summary, profile);
    add_processes(&summary, profile);
    if (summary.counts_instructions) /* a burst is one sample, though its weight is in many nodes */
        summary.effective_samples = (double)summary.samples;
    return summary;
}

char *summary_amount(const struct summary *summary, guint64 weight)
{
    return summary->counts_instructions ? text_magnitude(weight) : text_duration((double)weight);
}

/* Agresti and Coull's form, which stays above zero at 0% and 100%. */
double summary_error(const struct summary *summary, guint64 weight)
{
    double samples = summary->effective_samples + 4;
    double share =
        (MIN(summary_share(summary, weight), 1) * summary->effective_samples + 2) / samples;

    return summary->is_exact ? 0 : sqrt(share * (1 - share) / samples);
}

double summary_time_error(const struct summary *summary, guint64 weight)
{
    struct summary whole = *summary;

    whole.weight = summary->unfiltered_weight;
    if (summary->weight)
        whole.effective_samples *= (double)whole.weight / (double)summary->weight;
    else if (summary->counts_instructions) /* as if each block were one instruction */
        whole.effective_samples = (double)whole.weight / MAX(summary->main_process->header.rate, 1);
    else
        whole.effective_samples =
            (double)whole.weight / NS_PER_SECOND * summary->main_process->header.rate;
    return (double)whole.weight * summary_error(&whole, weight);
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
    GString *line = g_string_new(amount);

    if (!summary->counts_instructions)
        g_string_append_printf(line, " of %s time in %s samples",
                               summary->is_wall_time ? "wall" : "CPU", samples);
    else if (summary->is_exact || !summary->has_recordings)
        g_string_append(line, summary->is_exact ? " instructions, each counted" : " instructions");
    else
        g_string_append_printf(line, " instructions, from %s bursts (one in %s blocks)", samples,
                               period);
    if (summary->has_stacks)
        g_string_append_printf(line, " (%s clock, %u Hz)", summary_clock_name(process),
                               process->header.rate);
    if (summary->has_recordings)
        g_string_append_printf(line, "; %u process%s, %u thread%s", summary->processes,
                               summary->processes == 1 ? "" : "es", summary->threads,
                               summary->threads == 1 ? "" : "s");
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

static void describe_port_samples(const struct summary *summary, GPtrArray *lines)
{
    g_ptr_array_add(
        lines, g_strdup_printf(
                   "stacks hold a caller only where the link register told it; %" G_GUINT64_FORMAT
                   " samples dropped (%.1f%%)",
                   summary->dropped_samples, percent(summary->dropped_weight, summary->elapsed)));
    note_share(lines, summary->estimated_weight, summary->elapsed,
               "met a full table and was pooled, which widens the errors; use a larger buffer or "
               "gmon_flush");
}

static void describe_samples(const struct summary *summary, GPtrArray *lines)
{
    guint64 whole = summary->elapsed;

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
}

static void describe_bursts(const struct summary *summary, GPtrArray *lines)
{
    g_ptr_array_add(lines, g_strdup("an emulator's profile holds no stacks, and says nothing of "
                                    "how long an instruction takes"));
    if (summary->dropped_weight)
        g_ptr_array_add(lines, g_strdup_printf("%.1f%% was dropped, for lack of room",
                                               percent(summary->dropped_weight, summary->elapsed)));
}

static void describe_coverage(const struct summary *summary, GPtrArray *lines)
{
    guint64 whole = summary->elapsed;

    if (summary->main_process->header.clock == GMON_CLOCK_INTERRUPT)
        describe_port_samples(summary, lines);
    else if (summary->counts_instructions)
        describe_bursts(summary, lines);
    else
        describe_samples(summary, lines);
    note_share(lines, summary->paused_weight, whole, "passed while sampling was paused");
    note_share(lines, excess(whole, summary->unfiltered_weight + summary->paused_weight), whole,
               "was not seen, and is not shown");
    if ((double)summary->unrecorded_children > 4 * NOTABLE_SHARE * (double)whole) {
        g_autofree char *time = text_duration((double)summary->unrecorded_children);
        g_ptr_array_add(
            lines,
            g_strdup_printf(
                "%s more went to starting child processes, or to ones that are not in this profile",
                time));
    }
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
        g_ptr_array_add(lines,
                        g_strdup_printf("ended without writing gmon.out: %u of the processes",
                                        summary->killed_processes));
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
    if (summary->weight != summary->unfiltered_weight)
        g_ptr_array_add(
            lines, g_strdup_printf("the filters keep %.1f%% of the profile; shares are of that",
                                   percent(summary->weight, summary->unfiltered_weight)));
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, false);
}
