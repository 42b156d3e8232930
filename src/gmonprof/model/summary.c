#include "model/summary.h"

#include "conventions.h"

#include <math.h>

static void add_on_ticks(struct summary *summary, const struct process *process, double weight,
                         guint64 samples)
{
    if (process->header.clock != GMON_CLOCK_ITIMER && process->header.clock != GMON_CLOCK_THREAD)
        return;
    summary->on_ticks.seconds += weight / NS_PER_SECOND;
    summary->on_ticks.expected_samples += weight / NS_PER_SECOND * process->header.rate;
    summary->on_ticks.samples += samples;
}

static void add_nodes(struct summary *summary, const struct profile *profile)
{
    g_autofree bool *is_cut = g_new(bool, profile->nodes->len);
    g_autofree bool *has_time = g_new0(bool, profile->threads->len);
    double sampled = 0;
    double squares = 0;

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = &g_array_index(profile->nodes, struct node, i);
        const struct thread *thread = g_ptr_array_index(profile->threads, node->thread);

        add_on_ticks(summary, thread->process, (double)node->weight, node->samples);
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
        add_on_ticks(summary, process, -(double)header->estimated_weight, 0);
        summary->paused_weight += header->paused_weight;
        summary->dropped_weight += header->dropped_weight;
        summary->dropped_samples += header->dropped_samples;
        summary->dropped_calls += header->dropped_calls;
        summary->untimed_calls += process->untimed_calls;
        summary->is_wall_time |= header->clock == GMON_CLOCK_WALL;
        summary->was_slowed |= header->was_slowed;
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
        .unfiltered_samples = profile->samples_before_filters,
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

double summary_achieved_rate(const struct summary *summary)
{
    return summary->sampled_weight ? (double)summary->unfiltered_samples * NS_PER_SECOND /
                                         (double)summary->sampled_weight
                                   : 0;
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
    double of_share = (double)whole.weight * summary_error(&whole, weight);
    bool has_estimated_total = summary->counts_instructions && !summary->is_exact;
    return has_estimated_total ? hypot(of_share, (double)weight / sqrt(whole.effective_samples + 1))
                               : of_share;
}
