#include "export/exports.h"
#include "model/stacks.h"
#include "model/summary.h"
#include "model/text.h"
#include "model/timings.h"

/* A line's own cost, or with a callee the cost of its calls to that. */
struct cost {
    const struct location *location;
    const struct function *callee;
    guint64 weight;
    guint64 calls;
};

struct printer {
    GHashTable *numbers;      /* of the names so far */
    GHashTable *called_files; /* that have a function which is called from another */
    FILE *out;
};

struct collector {
    GHashTable *costs;
    const struct node **last_stack; /* by function */
};

static guint hash_cost(gconstpointer key)
{
    const struct cost *cost = key;

    return g_direct_hash(cost->location) * 31 + g_direct_hash(cost->callee);
}

static gboolean costs_are_equal(gconstpointer first, gconstpointer second)
{
    const struct cost *a = first;
    const struct cost *b = second;

    return a->location == b->location && a->callee == b->callee;
}

static struct cost *find_cost(GHashTable *costs, const struct location *location,
                              const struct function *callee)
{
    const struct cost wanted = {location, callee, 0, 0};
    struct cost *cost = g_hash_table_lookup(costs, &wanted);

    if (!cost)
        g_hash_table_add(costs, cost = g_memdup2(&wanted, sizeof wanted));
    return cost;
}

/* Readers add up the calls into a function, so only the outermost of a recursion has a cost. */
static void add_stack(const struct stack *stack, void *context)
{
    struct collector *collector = context;

    find_cost(collector->costs, stack->frames[0], NULL)->weight += stack->node->weight;
    for (guint i = stack->depth - 1; i > 0; i--) {
        const struct function *callee = stack->frames[i - 1]->function;
        struct cost *cost = find_cost(collector->costs, stack->frames[i], callee);
        cost->weight += collector->last_stack[callee->id] != stack->node ? stack->node->weight : 0;
        collector->last_stack[callee->id] = stack->node;
    }
}

static int by_function(gconstpointer first, gconstpointer second)
{
    const struct cost *a = first;
    const struct cost *b = second;

    return (int)a->location->function->id - (int)b->location->function->id
        ?: ORDER(a->location->line, b->location->line)
        ?: (a->callee ? (int)a->callee->id : -1) - (b->callee ? (int)b->callee->id : -1);
}

/* Each name is given a number, or one that starts with a bracket could be taken for a number. */
static void print_name(const struct printer *printer, const char *key, const char *name)
{
    g_autofree char *safe = text_make_safe(name);
    GHashTable *numbers = printer->numbers;

    if (!g_hash_table_contains(numbers, name))
        g_hash_table_insert(numbers, (gpointer)name,
                            GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    fprintf(printer->out, "%s=(%u) %s\n", key, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name)),
            safe);
}

/* callgrind_annotate takes its working directory off the path in fl= but not in cfi=, and so lists
 * the function twice. So cfi= is given only where it must be, and then with a path that it leaves.
 */
static const char *path_of(const struct printer *printer, const char *file)
{
    if (!file || file[0] != '/' || !g_hash_table_contains(printer->called_files, file))
        return file ?: "???";
    g_autofree char *path = g_strconcat("/.", file, NULL);
    return g_intern_string(path);
}

static bool leaves_its_file(const struct cost *cost)
{
    return cost->callee && cost->callee->file != cost->location->function->file;
}

static const char *object_of(const struct function *function)
{
    return function->module ? function->module->path : "???";
}

static void print_function(const struct printer *printer, const struct function *function)
{
    fputc('\n', printer->out);
    print_name(printer, "ob", object_of(function));
    print_name(printer, "fl", path_of(printer, function->file));
    print_name(printer, "fn", function->name);
}

static void print_cost(const struct printer *printer, const struct cost *cost)
{
    const struct location *location = cost->location;
    FILE *out = printer->out;

    if (cost->callee) {
        print_name(printer, "cob", object_of(cost->callee));
        if (leaves_its_file(cost))
            print_name(printer, "cfi", path_of(printer, cost->callee->file));
        print_name(printer, "cfn", cost->callee->name);
        fprintf(out, "calls=%" G_GUINT64_FORMAT " %u\n", MAX(cost->calls, 1), cost->callee->line);
    }
    /* A line of another file would split the function in two. */
    fprintf(out, "%u %" G_GUINT64_FORMAT "\n",
            location->file == location->function->file ? location->line : 0, cost->weight);
}

static void print_timings(const struct printer *printer, const struct profile *profile)
{
    g_autoptr(GArray) joined = timings_joined(profile);

    for (guint i = 0; i < joined->len; i++) {
        const struct timing *timing = &g_array_index(joined, struct timing, i);
        print_function(printer, timing_function(timing));
        fprintf(printer->out, "%u 0 %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n",
                timing_function(timing)->line, timing->calls, timing->self);
    }
}

bool export_callgrind(struct profile *profile, FILE *out, GError **error)
{
    const struct summary summary = summary_of(profile);
    g_autoptr(GHashTable) costs = g_hash_table_new_full(hash_cost, costs_are_equal, g_free, NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree const struct node **last_stack =
        g_new0(const struct node *, profile->functions->len);
    const struct function *current = NULL;

    (void)error;
    stacks_visit(profile, add_stack, &(struct collector){costs, last_stack});
    for (guint i = 0; i < profile->calls->len; i++) {
        const struct call *call = &g_array_index(profile->calls, struct call, i);
        find_cost(costs, site_innermost(call->from), call->to->locations[0]->function)->calls +=
            call->count;
    }
    fprintf(out,
            "# callgrind format\nversion: 1\ncreator: gmonprof\ncmd: %s\n"
            "desc: Calls: a count of 1 may stand for calls that were not counted\npositions: line\n"
            "event: %s%s\nsummary: %" G_GUINT64_FORMAT "\n",
            summary.main_process->command,
            summary.counts_instructions ? "Ir : Instructions executed\nevents: Ir"
            : summary.is_wall_time      ? "ns : Wall time in nanoseconds\nevents: ns"
                                        : "ns : CPU time in nanoseconds\nevents: ns",
            profile->timings->len ? " timed_calls timed_self_ns" : "", summary.weight);

    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(costs), by_function);
    g_autoptr(GHashTable) called_files = g_hash_table_new(NULL, NULL);
    const struct printer printer = {numbers, called_files, out};
    for (const GList *item = sorted; item; item = item->next)
        if (leaves_its_file(item->data))
            g_hash_table_add(called_files,
                             (gpointer)((const struct cost *)item->data)->callee->file);
    for (const GList *item = sorted; item; item = item->next) {
        const struct cost *cost = item->data;
        if (!current || cost->location->function != current) {
            current = cost->location->function;
            print_function(&printer, current);
        }
        print_cost(&printer, cost);
    }
    print_timings(&printer, profile);
    return true;
}
