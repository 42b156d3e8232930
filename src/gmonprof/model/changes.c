#include "model/changes.h"

#include "model/totals.h"

#include <math.h>

static bool is_same_build(const struct module *a, const struct module *b)
{
    return g_str_equal(a->build_id, b->build_id) && a->record->file_size == b->record->file_size &&
           a->record->file_time == b->record->file_time;
}

static bool can_be_matched(const struct function *function, const struct profile *other)
{
    bool is_lost_there = false;

    for (guint i = 0; i < other->modules->len; i++) {
        const struct module *module = g_ptr_array_index(other->modules, i);
        if (!module->record || !g_str_equal(module->name, function->module->name))
            continue;
        if (is_same_build(module, function->module) && module->is_lost == function->module->is_lost)
            return true;
        is_lost_there |= module->is_lost;
    }
    return !function->is_unnamed && !is_lost_there;
}

const char *changes_match_name(const struct function *function, const struct profile *other)
{
    const struct module *module = function->module;

    if (!module || !module->record || can_be_matched(function, other))
        return function->name;
    g_autofree char *name = g_strconcat("[unmatched code in ", module->name, "]", NULL);
    return g_intern_string(name);
}

static void add_side(GPtrArray *changes, GHashTable *by_name, const struct profile *profile,
                     const struct profile *other, int side)
{
    g_autoptr(GPtrArray) totals = totals_by(profile, BY_FUNCTION);

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        const struct function *function = total->subject;
        const char *name = changes_match_name(function, other);
        struct change *change = g_hash_table_lookup(by_name, name);

        if (!change) {
            change = g_new0(struct change, 1);
            change->name = name;
            change->module = function->module ? function->module->name : "";
            g_hash_table_insert(by_name, (gpointer)name, change);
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

bool changes_have_one_unit(const struct profile *old, const struct profile *new, GError **error)
{
    return summary_of(old).counts_instructions == summary_of(new).counts_instructions ||
           FAIL(error, "one profile is in time and the other in instructions");
}

GPtrArray *changes_between(const struct profile *old, const struct profile *new)
{
    const struct summary summaries[] = {[OLD] = summary_of(old), [NEW] = summary_of(new)};
    GPtrArray *changes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

    add_side(changes, by_name, new, old, NEW);
    add_side(changes, by_name, old, new, OLD);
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
