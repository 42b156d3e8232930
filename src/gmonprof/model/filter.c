#include "model/filter.h"

#include "model/stacks.h"

#include <string.h>

enum verdict { IN_MODULE = 1, IS_FOCUSED = 2, IS_IGNORED = 4 };

enum { MOST_CANDIDATES_SHOWN = 8 };

struct sieve {
    guint8 *verdicts; /* by function */
    bool kept_any;
};

struct pattern pattern_new(const char *text)
{
    return (struct pattern){text, text ? g_regex_new(text, 0, 0, NULL) : NULL};
}

bool pattern_matches(const struct pattern *pattern, const char *text)
{
    return !pattern->literal || strstr(text, pattern->literal) ||
           (pattern->regex && g_regex_match(pattern->regex, text, 0, NULL));
}

void pattern_clear(struct pattern *pattern)
{
    g_clear_pointer(&pattern->regex, g_regex_unref);
}

/* A number is an id, and "rank N" an MPI rank. */
static bool selects(const struct pattern *pattern, guint32 id, guint32 rank, const char *name)
{
    guint64 number = 0;
    const char *text = pattern->literal;

    if (text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &number, NULL))
        return number == id;
    if (text && !g_ascii_strncasecmp(text, "rank ", strlen("rank ")) &&
        g_ascii_string_to_unsigned(text + strlen("rank "), 10, 0, G_MAXUINT32, &number, NULL))
        return number + 1 == rank;
    return pattern_matches(pattern, name);
}

static void select_threads(const struct filters *filters, struct profile *profile)
{
    struct pattern processes = pattern_new(filters->process);
    struct pattern threads = pattern_new(filters->thread);

    for (guint i = 0; i < profile->processes->len; i++) {
        struct process *process = g_ptr_array_index(profile->processes, i);
        process->is_selected = selects(&processes, process->header.pid, process->header.rank,
                                       process->program ? process->program->name : "");
    }
    for (guint i = 0; i < profile->threads->len; i++) {
        struct thread *thread = g_ptr_array_index(profile->threads, i);
        thread->is_selected =
            thread->process->is_selected && selects(&threads, thread->id, 0, thread->name);
    }
    pattern_clear(&processes);
    pattern_clear(&threads);
}

static bool names_function(const struct pattern *pattern, const struct function *function)
{
    return pattern_matches(pattern, function->name) ||
           pattern_matches(pattern, function->bare_name);
}

static guint8 *judge_functions(const struct filters *filters, const struct profile *profile)
{
    struct pattern module = pattern_new(filters->module);
    struct pattern focus = pattern_new(filters->focus);
    struct pattern ignore = pattern_new(filters->ignore);
    guint8 *verdicts = g_malloc0(profile->functions->len);

    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        if (pattern_matches(&module, function->module ? function->module->name : "") ||
            (function->module && !strcmp(filters->module, function->module->path)))
            verdicts[i] |= IN_MODULE;
        if (names_function(&focus, function))
            verdicts[i] |= IS_FOCUSED;
        if (filters->ignore && names_function(&ignore, function))
            verdicts[i] |= IS_IGNORED;
    }
    pattern_clear(&module);
    pattern_clear(&focus);
    pattern_clear(&ignore);
    return verdicts;
}

static bool passes(struct sieve *sieve, const struct location *const *frames, guint depth)
{
    unsigned anywhere = 0;

    for (guint i = 0; i < depth; i++)
        anywhere |= sieve->verdicts[frames[i]->function->id];
    bool is_kept = sieve->verdicts[frames[0]->function->id] & IN_MODULE &&
                   (anywhere & (IS_FOCUSED | IS_IGNORED)) == IS_FOCUSED;
    sieve->kept_any |= is_kept;
    return is_kept;
}

static void sift_stack(const struct stack *stack, void *context)
{
    if (!stack->thread->is_selected || !passes(context, stack->frames, stack->depth)) {
        stack->node->weight = 0;
        stack->node->samples = 0;
    }
}

/* A counted call is a stack of two frames, and belongs to no thread. */
static void sift_calls(struct sieve *sieve, struct profile *profile, bool is_by_thread)
{
    guint kept = 0;

    for (guint i = 0; i < profile->calls->len; i++) {
        struct call call = g_array_index(profile->calls, struct call, i);
        const struct location *frames[] = {call.to->locations[0], site_innermost(call.from)};
        if (!is_by_thread && call.process->is_selected && passes(sieve, frames, 2))
            g_array_index(profile->calls, struct call, kept++) = call;
        else
            frames[0]->function->calls -= call.count;
    }
    g_array_set_size(profile->calls, kept);
}

bool filters_apply(const struct filters *filters, struct profile *profile, GError **error)
{
    for (guint i = 0; i < profile->nodes->len; i++)
        profile->weight_before_filters += g_array_index(profile->nodes, struct node, i).weight;
    if (!filters->process && !filters->thread && !filters->module && !filters->focus &&
        !filters->ignore)
        return true;

    g_autofree guint8 *verdicts = judge_functions(filters, profile);
    struct sieve sieve = {verdicts, false};
    select_threads(filters, profile);
    stacks_visit(profile, sift_stack, &sieve);
    sift_calls(&sieve, profile, filters->thread);
    return sieve.kept_any ||
           FAIL(error, "nothing in the profile passes the filters; gmonprof report --by "
                       "function, module, thread or process lists what there is");
}

static bool have_one_name(const GPtrArray *functions, const char *name, GError **error)
{
    const struct function *first = g_ptr_array_index(functions, 0);
    g_autoptr(GString) list = g_string_new("");
    bool differ = false;

    for (guint i = 0; i < functions->len; i++) {
        const struct function *function = g_ptr_array_index(functions, i);
        differ |= function->bare_name != first->bare_name;
        if (i < MOST_CANDIDATES_SHOWN)
            g_string_append_printf(list, "%s%s", i ? ", " : "", function->name);
    }
    return !differ || FAIL(error, "%u functions match '%s': %s%s", functions->len, name, list->str,
                           functions->len > MOST_CANDIDATES_SHOWN ? ", ..." : "");
}

GPtrArray *filters_find_functions(const struct profile *profile, const char *name, GError **error)
{
    g_autoptr(GPtrArray) exact = g_ptr_array_new();
    g_autoptr(GPtrArray) similar = g_ptr_array_new();
    struct pattern pattern = pattern_new(name);

    for (guint i = 0; i < profile->functions->len; i++) {
        struct function *function = g_ptr_array_index(profile->functions, i);
        if (!strcmp(function->name, name) || !strcmp(function->bare_name, name) ||
            !strcmp(function->symbol, name))
            g_ptr_array_add(exact, function);
        else if (names_function(&pattern, function))
            g_ptr_array_add(similar, function);
    }
    pattern_clear(&pattern);
    if (exact->len)
        return g_steal_pointer(&exact);
    if (similar->len ? have_one_name(similar, name, error)
                     : FAIL(error, "no function in the profile matches '%s'", name))
        return g_steal_pointer(&similar);
    return NULL;
}
