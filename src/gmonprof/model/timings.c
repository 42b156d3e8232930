#include "model/timings.h"

#include "model/text.h"

static int in_order(gconstpointer first, gconstpointer second)
{
    const struct timing *a = first;
    const struct timing *b = second;

    return ORDER(a->kind, b->kind) ?: ORDER(b->lacks_self ? b->total : b->self, a->lacks_self ? a->total : a->self) ?: ORDER(b->calls, a->calls);
}

static const struct function *block_of(const struct length_count *entry)
{
    return entry->block->locations[0]->function;
}

static int by_block_and_length(gconstpointer first, gconstpointer second)
{
    const struct length_count *a = first;
    const struct length_count *b = second;

    return ORDER(block_of(a)->id, block_of(b)->id) ?: ORDER(a->length, b->length);
}

guint64 timings_percentile(const struct length_count *sorted, guint count, double share)
{
    double passes = 0;
    guint at = 0;

    for (guint i = 0; i < count; i++)
        passes += (double)sorted[i].count;
    double below = (double)sorted->count;
    while (below < share * passes && at + 1 < count)
        below += (double)sorted[++at].count;
    return sorted[at].length;
}

/* `rows` are the places in `joined`, plus one, by function. */
static void add_percentiles(const struct profile *profile, GArray *joined, const guint *rows)
{
    static const double shares[PERCENTILES] = {0.5, 0.95, 0.99};
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(struct length_count));

    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        g_array_append_vals(lengths, process->lengths->data,
                            process->is_selected ? process->lengths->len : 0);
    }
    g_array_sort(lengths, by_block_and_length);
    const struct length_count *all = (const void *)lengths->data;
    for (guint first = 0, end = 0; first < lengths->len; first = end) {
        guint row = rows[block_of(&all[first])->id];
        struct timing *timing = row ? &g_array_index(joined, struct timing, row - 1) : NULL;

        while (end < lengths->len && block_of(&all[end]) == block_of(&all[first]))
            end++;
        for (gsize i = 0; timing && timing->has_lengths && i < PERCENTILES; i++)
            timing->percentiles[i] = MAX(
                MIN(timings_percentile(all + first, end - first, shares[i]), timing->longest), 1);
    }
}

GArray *timings_joined(const struct profile *profile)
{
    GArray *joined = g_array_new(false, false, sizeof(struct timing));
    g_autofree guint *rows = g_new0(guint, profile->functions->len); /* plus one */

    for (guint i = 0; i < profile->timings->len; i++) {
        const struct timing *timing = &g_array_index(profile->timings, struct timing, i);
        guint *row = &rows[timing_function(timing)->id];

        if (!*row) {
            *row = g_array_append_vals(joined, timing, 1)->len;
            continue;
        }
        struct timing *sum = &g_array_index(joined, struct timing, *row - 1);
        sum->calls += timing->calls;
        sum->total += timing->total;
        sum->self += timing->self;
        sum->longest = MAX(sum->longest, timing->longest);
        sum->has_lengths &= timing->has_lengths;
        sum->lacks_self |= timing->lacks_self;
    }
    add_percentiles(profile, joined, rows);
    g_array_sort(joined, in_order);
    return joined;
}

/* A hook's cost varies, and the error adds up in every caller above it. Each function is judged
 * alone, since a long wait anywhere would outweigh the hooks of a whole profile. */
char *timings_caution(const GArray *joined)
{
    enum { LEAST_NOTABLE_NS = 1000000 };
    const struct timing *busiest = NULL;
    double removed = 0;
    guint count = 0;

    for (guint i = 0; i < joined->len; i++) {
        const struct timing *timing = &g_array_index(joined, struct timing, i);
        double hooks = 2 * (double)timing->calls * timing->process->hook_ns;
        if (timing->kind == GMON_COUNTER_POINT || hooks <= (double)timing->total / 2)
            continue;
        busiest = busiest && busiest->calls >= timing->calls ? busiest : timing;
        removed += hooks;
        count++;
    }
    if (!busiest || removed < LEAST_NOTABLE_NS)
        return NULL;
    g_autofree char *amount = text_duration(removed);
    g_autofree char *others = g_strdup_printf(" and %u more", count - 1);
    return g_strdup_printf(
        "too short to time well: %s%s. %s of the hooks' own cost was taken out of "
        "these, so their times and their callers' totals are rough; do not instrument them",
        timing_function(busiest)->bare_name, count > 1 ? others : "", amount);
}

const char *timing_kind_name(const struct timing *timing)
{
    return timing->kind == GMON_COUNTER_FUNCTION ? "function"
           : timing->kind == GMON_COUNTER_BLOCK  ? "block"
                                                 : "point";
}

void timings_count_calls(struct profile *profile)
{
    g_autoptr(GArray) joined = timings_joined(profile);

    for (guint i = 0; i < profile->calls->len; i++) {
        const struct call *call = &g_array_index(profile->calls, struct call, i);
        struct function *callee = call->to->locations[0]->function;
        callee->calls += call->count;
        if (call->from->locations[0]->function == callee)
            callee->recursive_calls += call->count;
    }
    for (guint i = 0; i < joined->len; i++) {
        const struct timing *timing = &g_array_index(joined, struct timing, i);
        if (timing->kind == GMON_COUNTER_FUNCTION)
            timing_function(timing)->calls = MAX(timing_function(timing)->calls, timing->calls);
    }
}
