#include "model/timings.h"

#include "model/text.h"

static int in_order(gconstpointer first, gconstpointer second)
{
    const struct timing *a = first;
    const struct timing *b = second;

    return (int)a->kind - (int)b->kind ?: (a->self < b->self) - (a->self > b->self) ?: (a->calls < b->calls) - (a->calls > b->calls);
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
    }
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
