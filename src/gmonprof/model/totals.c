#include "model/totals.h"

#include "model/walk.h"

#include <string.h>

struct adder {
    enum grouping grouping;
    GHashTable *by_subject;
    GPtrArray *totals;
    const bool *is_system; /* by function, where only the others count */
    GPtrArray *open;       /* the totals of those on the stack */
};

static struct total *find_total(struct adder *adder, const void *subject, const char *name)
{
    struct total *total = g_hash_table_lookup(adder->by_subject, subject);

    if (!total) {
        total = g_new(struct total, 1);
        *total = (struct total){.subject = subject, .name = name};
        g_hash_table_insert(adder->by_subject, (gpointer)subject, total);
        g_ptr_array_add(adder->totals, total);
    }
    return total;
}

/* A marker such as [cut] stands as its own module. */
static struct total *total_of_frame(struct adder *adder, const struct step *step)
{
    const struct location *location = step->frame;
    const struct function *function = location->function;
    const char *module = function->module ? function->module->name : function->name;

    switch (adder->grouping) {
    case BY_FUNCTION:
        return find_total(adder, function, function->name);
    case BY_MODULE:
        return find_total(adder, module, module);
    case BY_THREAD:
        return find_total(adder, step->thread, step->thread->label);
    case BY_PROCESS:
        return find_total(adder, step->thread->process, step->thread->process->label);
    case BY_SITE:
        return find_total(adder, step->site, function->name);
    default:
        return find_total(adder, location, function->name);
    }
}

static void add_self(struct total *total, const struct step *step)
{
    total->self += step->self;
    total->self_waiting += step->self_waiting;
    total->samples += step->samples;
}

static void add_step(const struct step *step, void *context)
{
    struct total *total = total_of_frame(context, step);

    add_self(total, step);
    total->total_waiting += total->open_frames ? 0 : step->total_waiting;
    inclusive_add(&total->total, &total->open_frames, step);
}

static void add_own_step(const struct step *step, void *context)
{
    struct adder *adder = context;
    GPtrArray *open = adder->open;

    if (!step->frame->function->module)
        return;
    if (adder->is_system[step->frame->function->id]) {
        if (open->len)
            add_self(g_ptr_array_index(open, open->len - 1), step);
        return;
    }
    add_step(step, adder);
    if (step->is_leaving)
        g_ptr_array_set_size(open, (gint)open->len - 1);
    else
        g_ptr_array_add(open, total_of_frame(adder, step));
}

static int falling(guint64 a, guint64 b)
{
    return ORDER(b, a);
}

static int by_self(gconstpointer first, gconstpointer second)
{
    const struct total *a = *(const struct total *const *)first;
    const struct total *b = *(const struct total *const *)second;

    return falling(a->self, b->self) ?: falling(a->total, b->total) ?: strcmp(a->name, b->name);
}

static int by_total(gconstpointer first, gconstpointer second)
{
    return falling((*(const struct total *const *)first)->total,
                   (*(const struct total *const *)second)->total);
}

GPtrArray *totals_by(const struct profile *profile, enum grouping grouping)
{
    g_autoptr(GHashTable) by_subject = g_hash_table_new(NULL, NULL);
    struct adder adder = {grouping, by_subject, g_ptr_array_new_with_free_func(g_free), NULL, NULL};

    walk_frames(profile, add_step, &adder);
    for (guint i = 0; grouping == BY_FUNCTION && i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        if (function->calls)
            find_total(&adder, function, function->name);
    }
    g_ptr_array_sort(adder.totals, by_self);
    return adder.totals;
}

GPtrArray *totals_of_own_code(const struct profile *profile, const bool *is_system)
{
    g_autoptr(GHashTable) by_subject = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    struct adder adder = {BY_FUNCTION, by_subject, g_ptr_array_new_with_free_func(g_free),
                          is_system, open};

    walk_frames(profile, add_own_step, &adder);
    g_ptr_array_sort(adder.totals, by_self);
    return adder.totals;
}

void totals_sort_by_total(GPtrArray *totals)
{
    g_ptr_array_sort(totals, by_total);
}
