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

/* An exec keeps the ids of the process and its thread, and starts another recording. */
static bool is_new(GHashTable *seen, const struct process *process, guint32 id)
{
    return !id || g_hash_table_add(seen, g_strdup_printf("%" G_GINT64_MODIFIER "x %u %u %s",
                                                         process->header.run_id,
                                                         process->header.pid, id, process->host));
}

/* The time of a short thread may all have gone to the samples of others. */
static void add_threads(struct summary *summary, const struct profile *profile,
                        const guint64 *weights)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_whole = summary->weight + profile->idle.weight == summary->unfiltered_weight;

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);
        bool is_counted = thread->process->span.start && thread->count;

        summary->doubtful_weight += MIN(weights[i], (guint64)thread->doubtful_ms * 1000000);
        if ((weights[i] || (is_whole && is_counted && thread->is_selected)) &&
            is_new(seen, thread->process, thread->id))
            summary->threads += thread->count;
    }
    summary->threads = MAX(summary->threads, summary->weight > 0 && summary->samples > 0);
}

/* On a thinned timeline, one node's samples may differ in weight a thousandfold. */
static double effective_samples_of_events(const struct profile *profile)
{
    double sampled = 0;
    double squares = 0;

    for (guint i = 0; i < profile->processes->len; i++) {
        const GArray *events =
            ((const struct process *)g_ptr_array_index(profile->processes, i))->timeline.events;
        for (guint k = 0; k < events->len; k++) {
            const struct event *event = &g_array_index(events, struct event, k);
            double weight = event->samples ? (double)event->weight : 0;
            sampled += weight;
            squares += weight * weight / MAX(event->samples, 1);
        }
    }
    return squares > 0 ? sampled * sampled / squares : 0;
}

static bool is_held_off(const struct site *site)
{
    return site->location_count &&
           g_str_equal(site->locations[0]->function->symbol, GMON_HELD_OFF_LANDMARK);
}

/* Each process's is spread evenly over its time, whatever the filters keep. */
static void add_port_errors(struct summary *summary, const struct profile *profile)
{
    double product = (double)summary->weight * (double)summary->unfiltered_weight;

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        if (product > 0 && !profile->shown.is_from_events)
            summary->caller_variance += process->caller_variance / product;
        summary->is_from_a_port |= process->header.clock == GMON_CLOCK_INTERRUPT;
        summary->has_shared_tick |=
            process->is_selected && process->header.first_tick_place == GMON_SHARED_TICK;
    }
    if (summary->has_shared_tick)
        summary->doubtful_weight = summary->weight;
}

/* A port counts its self times exactly, but time that went to a caller rests on its few stacks. */
void summary_allow_for_hiding(struct summary *summary)
{
    if (!summary->is_from_a_port)
        return;
    summary->effective_samples /= 1 + summary->effective_samples * summary->caller_variance;
    summary->caller_variance = 0;
    summary->doubtful_weight = MAX(summary->doubtful_weight, summary->cut_weight);
}

static void add_nodes(struct summary *summary, const struct profile *profile)
{
    g_autofree bool *is_cut = g_new(bool, profile->nodes->len);
    g_autofree guint64 *thread_weights = g_new0(guint64, profile->threads->len);
    double sampled = 0;
    double squares = 0;

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        const struct thread *thread = g_ptr_array_index(profile->threads, node->thread);

        add_on_ticks(summary, thread->process, (double)node->weight, node->samples);
        is_cut[i] = node->site == SITE_CUT || (node->parent != NO_NODE && is_cut[node->parent]);
        summary->weight += node->weight;
        summary->samples += node->samples;
        summary->waiting_weight += node->wait ? node->weight : 0;
        summary->cut_weight += is_cut[i] ? node->weight : 0;
        summary->cut_samples += is_cut[i] ? node->samples : 0;
        thread_weights[node->thread] += node->site == SITE_DROPPED ? 0 : node->weight;
        if (site_is_nameless_generated(profile_site_at(profile, node->site)))
            summary->nameless_weight += node->weight;
        if (node->weight && is_held_off(profile_site_at(profile, node->site)))
            summary->held_off_weight += node->weight;
        if (node->samples) {
            sampled += (double)node->weight;
            squares += (double)node->weight * (double)node->weight / node->samples *
                       (1 + thread->process->timeline.unevenness);
        }
    }
    for (guint i = 0; i < profile->processes->len; i++)
        squares +=
            ((const struct process *)g_ptr_array_index(profile->processes, i))->pooling_variance *
            sampled / (double)MAX(summary->unfiltered_weight, 1);
    summary->effective_samples = squares > 0 ? sampled * sampled / squares : 0;
    if (profile->shown.is_from_events)
        summary->effective_samples = effective_samples_of_events(profile);
    add_threads(summary, profile, thread_weights);
}

static guint64 excess(guint64 amount, guint64 over)
{
    return amount > over ? amount - over : 0;
}

struct run {
    guint64 start;
    guint64 end;
    guint64 first_cpu_time; /* of the first process: what is recorded, and all of it */
    guint64 whole_first_cpu_time;
};

static void add_runs(struct summary *summary, const struct profile *profile)
{
    g_autoptr(GHashTable) runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    GHashTableIter each;

    for (guint i = 0; i < profile->processes->len; i++) {
        struct process *process = g_ptr_array_index(profile->processes, i);
        const struct gmon_span *span = &process->span;
        struct run *run = g_hash_table_lookup(runs, &process->header.run_id);

        if (!span->start)
            continue;
        if (!run)
            g_hash_table_insert(runs, &process->header.run_id, run = g_new0(struct run, 1));
        run->start = MIN(run->start ?: span->start, span->start);
        run->end = MAX(run->end, span->start + span->elapsed);
        if (!process->header.is_first)
            continue;
        run->first_cpu_time += process->header.cpu_time;
        run->whole_first_cpu_time =
            MAX(run->whole_first_cpu_time, span->earlier_cpu_time + process->header.cpu_time);
    }
    g_hash_table_iter_init(&each, runs);
    for (struct run *run; g_hash_table_iter_next(&each, NULL, (gpointer *)&run);) {
        summary->elapsed += excess(run->end, run->start);
        summary->unrecorded_earlier += excess(run->whole_first_cpu_time, run->first_cpu_time);
    }
    summary->has_elapsed = g_hash_table_size(runs);
    if (!summary->has_elapsed) /* a port's, an emulator's or an older writer's */
        summary->elapsed = summary->available;
}

/* A short process's first sample should be anywhere in its first period alike. Kuiper's statistic
 * bounds what any part of that has gained or lost. */
static void doubt_short_processes(struct summary *summary, const struct profile *profile)
{
    const double greatest_chi_square = 24; /* chance gives more once in 1,000 */
    double counts[GMON_TICK_PLACES] = {0};
    double count = 0, time = 0, chi_square = 0, lead = 0, highest = 0, lowest = 0;

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        guint place = process->header.first_tick_place;
        if (!process->is_selected || !place || place > GMON_TICK_PLACES)
            continue;
        counts[place - 1]++;
        count++;
        time += NS_PER_SECOND / MAX(process->header.rate, 1);
    }
    for (guint i = 0; count > 0 && i < GMON_TICK_PLACES; i++) {
        double surplus = counts[i] - count / GMON_TICK_PLACES;
        chi_square += surplus * surplus * GMON_TICK_PLACES / count;
        lead += surplus / count;
        highest = MAX(highest, lead);
        lowest = MIN(lowest, lead);
    }
    if (chi_square > greatest_chi_square)
        summary->doubtful_weight =
            MIN(summary->weight, summary->doubtful_weight + (guint64)(time * (highest - lowest)));
}

/* A tick sends a thread that waits for a lock to the back of its queue, and the next may then find
 * it with the lock more often than is its due. Until a process ends, its CPU time lags a little. */
static void doubt_running_time(struct summary *summary, const struct profile *profile)
{
    const double lag_in_samples = 100;
    double period = NS_PER_SECOND / MAX(summary_achieved_rate(summary), 1);
    double surplus = 0;
    double variance = 0;

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        const struct gmon_header *header = &process->header;
        double running = (double)excess(process->running_before_filters,
                                        header->estimated_weight + header->dropped_weight);
        double lag =
            header->finished ? 0 : lag_in_samples * period / (double)MAX(process->span.elapsed, 1);

        if (!process_has_states(process))
            continue;
        surplus += running * (1 - MIN(lag, 1)) - (double)header->cpu_time;
        variance += running * period;
    }
    if (surplus <= 3 * sqrt(variance))
        return;
    summary->excess_running = (guint64)surplus;
    summary->doubtful_weight =
        MIN(summary->weight,
            summary->doubtful_weight +
                (guint64)(surplus * (double)summary->weight / (double)summary->unfiltered_weight));
}

static void add_processes(struct summary *summary, const struct profile *profile)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint64 whole_runs = 0;

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        const struct gmon_header *header = &process->header;

        summary->cpu_time += header->cpu_time;
        whole_runs += header->is_first ? header->cpu_time + header->children_cpu_time : 0;
        summary->estimated_weight += header->estimated_weight;
        add_on_ticks(summary, process, -(double)header->estimated_weight, 0);
        summary->paused_weight += header->paused_weight;
        summary->dropped_weight += header->dropped_weight;
        summary->dropped_samples += header->dropped_samples;
        summary->dropped_calls += header->dropped_calls;
        summary->untimed_calls += process->untimed_calls;
        summary->is_wall_time |= header->clock == GMON_CLOCK_WALL;
        summary->has_states &= process_has_states(process);
        summary->was_slowed |= header->was_slowed;
        summary->was_crowded |= header->was_crowded;
        summary->counts_instructions = process_counts_instructions(process);
        summary->is_exact &=
            summary->counts_instructions && !process->is_gmon_out && header->rate == 1;
        summary->has_recordings |= !process->is_gmon_out;
        summary->has_stacks |= !process->is_gmon_out && !summary->counts_instructions;
        if (!process->is_selected)
            continue;
        summary->processes += is_new(seen, process, header->pid);
        summary->hung_process = process->last_wait[0] ? process : summary->hung_process;
        summary->live_processes += process->is_live;
        summary->killed_processes +=
            !process->is_live && !header->finished && !process->has_stored_names;
        if (!summary->main_process || header->is_first)
            summary->main_process = process;
    }
    guint64 accounted = summary->unfiltered_weight + summary->paused_weight;
    summary->available = summary->is_wall_time ? accounted : MAX(summary->cpu_time, accounted);
    summary->unrecorded_children =
        summary->is_wall_time ? 0 : excess(whole_runs, summary->available);
    summary->sampled_weight = excess(summary->unfiltered_weight, summary->estimated_weight);
}

struct summary summary_of(const struct profile *profile)
{
    struct summary summary = {
        .profile = profile,
        .unfiltered_weight = profile->weight_before_filters,
        .unfiltered_samples = profile->samples_before_filters,
        .is_exact = true,
        .has_states = true,
    };

    for (guint i = 0; i < profile->functions->len; i++)
        summary.has_calls |=
            ((const struct function *)g_ptr_array_index(profile->functions, i))->calls > 0;

    add_nodes(&summary, profile);
    add_processes(&summary, profile);
    add_runs(&summary, profile);
    doubt_short_processes(&summary, profile);
    doubt_running_time(&summary, profile);
    add_port_errors(&summary, profile);
    if (profile->has_hidden_frames)
        summary_allow_for_hiding(&summary);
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

double summary_doubt(const struct summary *summary)
{
    return summary_share(summary, summary->doubtful_weight);
}

/* Agresti and Coull's form, which stays above zero at 0% and 100%. */
double summary_error(const struct summary *summary, guint64 weight)
{
    double samples = summary->effective_samples + 4;
    double share =
        (MIN(summary_share(summary, weight), 1) * summary->effective_samples + 2) / samples;

    return summary->is_exact ? 0
                             : hypot(sqrt(share * (1 - share) / samples),
                                     summary_doubt(summary) / ERRORS_IN_A_MARGIN);
}

double summary_total_margin(const struct summary *summary, guint64 total, guint64 self)
{
    double variance = summary->caller_variance;
    double share = summary_share(summary, excess(total, self));

    share = (MIN(share, 1) + 2 * variance) / (1 + 4 * variance);
    double error = hypot(summary_error(summary, total),
                         total > self ? sqrt(share * (1 - share) * variance) : 0);
    double room = MAX(1 - summary_share(summary, total), 0);
    return MIN(ERRORS_IN_A_MARGIN * error + MIN(summary_unknown_callers(summary), room), 1);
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
