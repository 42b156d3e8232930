#include "model/changes.h"

#include "model/totals.h"

#include <math.h>

static void add_side(GPtrArray *changes, GHashTable *by_name, const struct profile *profile,
                     int side)
{
    g_autoptr(GPtrArray) totals = totals_by(profile, BY_FUNCTION);

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        const struct function *function = total->subject;
        struct change *change = g_hash_table_lookup(by_name, function->name);

        if (!change) {
            change = g_new0(struct change, 1);
            change->name = function->name;
            change->module = function->module ? function->module->name : "";
            g_hash_table_insert(by_name, (gpointer)function->name, change);
            g_ptr_array_add(changes, change);
        }
        change->self[side] += total->self;
        change->total[side] = MAX(MAX(change->total[side], total->total), change->self[side]);
    }
}

static int largest_first(gconstpointer first, gconstpointer second)
{
    const struct change *a = *(const struct change *const *)first;
    const struct change *b = *(const struct change *const *)second;

    return change_is_real(b) - change_is_real(a)
               ?: (fabs(a->growth) < fabs(b->growth)) - (fabs(a->growth) > fabs(b->growth));
}

GPtrArray *changes_between(const struct profile *old, const struct profile *new)
{
    const struct summary summaries[] = {[OLD] = summary_of(old), [NEW] = summary_of(new)};
    GPtrArray *changes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

    add_side(changes, by_name, new, NEW);
    add_side(changes, by_name, old, OLD);
    for (guint i = 0; i < changes->len; i++) {
        struct change *change = g_ptr_array_index(changes, i);
        change->growth = (double)change->self[NEW] - (double)change->self[OLD];
        change->noise =
            CHANGE_STANDARD_ERRORS * hypot(summary_time_error(&summaries[OLD], change->self[OLD]),
                                           summary_time_error(&summaries[NEW], change->self[NEW]));
    }
    g_ptr_array_sort(changes, largest_first);
    return changes;
}
