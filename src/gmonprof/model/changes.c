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
    return !function->is_unnamed && !is_lost_there && !function->module->is_lost;
}

const char *changes_match_name(const struct function *function, const struct profile *other)
{
    const struct module *module = function->module;

    if (!module || !module->record || can_be_matched(function, other))
        return function->name;
    g_autofree char *name = g_strconcat("[unmatched code in ", module->name, "]", NULL);
    return g_intern_string(name);
}

static void free_change(gpointer data)
{
    struct change *change = data;

    g_free(change->self_by_run[OLD]);
    g_free(change->self_by_run[NEW]);
    g_free(change);
}

static struct change *find_change(struct changes *changes, GHashTable *by_name,
                                  const struct function *function, int side)
{
    const char *name = changes_match_name(function, changes->summaries[!side].profile);
    struct change *change = g_hash_table_lookup(by_name, name);

    if (!change) {
        change = g_new0(struct change, 1);
        change->name = name;
        change->module = module_name_of(function);
        change->is_unmatched = name != function->name;
        g_hash_table_insert(by_name, (gpointer)name, change);
        g_ptr_array_add(changes->functions, change);
    }
    return change;
}

static void add_up_runs(struct spread *spread, int side)
{
    const struct runs *runs = &spread->runs[side];

    spread->totals[side] = g_new0(double, runs->all->len);
    for (guint i = 0; i < runs->profile->nodes->len; i++)
        spread->totals[side][runs_index_of(runs, profile_thread_of(runs->profile, i)->process)] +=
            (double)profile_node(runs->profile, i)->weight;
}

/* `by_function` has the change of each function that has any weight. */
static void add_runs(const struct runs *runs, struct change *const *by_function, int side)
{
    const struct profile *profile = runs->profile;

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        struct change *change =
            by_function[site_innermost(profile_site_at(profile, node->site))->function->id];

        if (!node->weight || !change)
            continue;
        if (!change->self_by_run[side])
            change->self_by_run[side] = g_new0(double, runs->all->len);
        change->self_by_run[side][runs_index_of(runs, profile_thread_of(profile, i)->process)] +=
            (double)node->weight;
    }
}

static bool is_nameless(const struct function *function, const struct change *change)
{
    return change->is_unmatched || (function->is_unnamed && function->module->is_lost) ||
           g_str_equal(function->name, NAMELESS_GENERATED_CODE);
}

static void add_side(struct changes *changes, GHashTable *by_name, int side)
{
    const struct runs *runs = &changes->spread.runs[side];
    const struct profile mean = runs_mean_profile(runs);
    g_autoptr(GPtrArray) totals = totals_by(&mean, BY_FUNCTION);
    g_autofree struct change **by_function = g_new0(struct change *, mean.functions->len);

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        const struct function *function = total->subject;
        struct change *change = find_change(changes, by_name, function, side);

        by_function[function->id] = change;
        change->self[side] += total->self;
        change->total[side] = MAX(MAX(change->total[side], total->total), change->self[side]);
        changes->whole.self[side] += total->self;
        changes->nameless[side] += is_nameless(function, change) ? total->self : 0;
    }
    add_runs(runs, by_function, side);
    g_array_unref(mean.nodes);
}

/* The summary is of all the runs together. The little that the tick misplaces in any program moves
 * with its phase, and so shows in the spread. Much more means a loop that keeps step in every run.
 */
static double sampling_error(const struct changes *changes, const struct change *change, int side)
{
    const double usual_doubt = 0.05;
    const struct runs *runs = &changes->spread.runs[side];
    struct summary summary = changes->summaries[side];
    double repeats = (double)runs->all->len / runs->jobs;

    if (runs_have_repeats(runs) && summary_doubt(&summary) < usual_doubt)
        summary.doubtful_weight = 0;
    return summary_time_error(&summary, (guint64)((double)change->self[side] * repeats)) / repeats;
}

static void weigh(const struct changes *changes, struct change *change, double *const by_run[2])
{
    change->growth = (double)change->self[NEW] - (double)change->self[OLD];
    change->sampling_noise = CHANGE_STANDARD_ERRORS * hypot(sampling_error(changes, change, OLD),
                                                            sampling_error(changes, change, NEW));
    change->noise = fmax(change->sampling_noise, spread_noise(&changes->spread, by_run));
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
    return profile_counts_instructions(old) == profile_counts_instructions(new) ||
           FAIL(error, "one profile is in time and the other in instructions");
}

/* Arguments may differ from run to run and mean nothing, as a temporary file's name does. */
static struct spread find_runs(const struct profile *old, const struct profile *new)
{
    struct spread spread = {.runs = {runs_of(old, false), runs_of(new, false)}};

    if (spread.runs[OLD].jobs == spread.runs[NEW].jobs)
        return spread;
    runs_clear(&spread.runs[OLD]);
    runs_clear(&spread.runs[NEW]);
    return (struct spread){.runs = {runs_of(old, true), runs_of(new, true)}};
}

struct changes *changes_between(const struct profile *old, const struct profile *new)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct changes *changes = g_new(struct changes, 1);

    *changes = (struct changes){.summaries = {[OLD] = summary_of(old), [NEW] = summary_of(new)},
                                .spread = find_runs(old, new),
                                .whole.name = "the total time",
                                .functions = g_ptr_array_new_with_free_func(free_change)};
    add_up_runs(&changes->spread, OLD);
    add_up_runs(&changes->spread, NEW);
    spread_pair(&changes->spread);
    add_side(changes, by_name, NEW);
    add_side(changes, by_name, OLD);
    weigh(changes, &changes->whole, changes->spread.totals);
    for (guint i = 0; i < changes->functions->len; i++) {
        struct change *change = g_ptr_array_index(changes->functions, i);
        weigh(changes, change, change->self_by_run);
    }
    g_ptr_array_sort(changes->functions, largest_first);
    return changes;
}

void changes_free(struct changes *changes)
{
    for (int side = OLD; side <= NEW; side++) {
        runs_clear(&changes->spread.runs[side]);
        g_free(changes->spread.totals[side]);
    }
    g_ptr_array_unref(changes->functions);
    g_free(changes);
}

double changes_percent(const struct changes *changes, double amount)
{
    const struct runs *runs = &changes->spread.runs[OLD];
    guint64 unfiltered = changes->summaries[OLD].unfiltered_weight / runs->all->len * runs->jobs;

    return 100 * amount / (double)(changes->whole.self[OLD] ?: unfiltered ?: 1);
}

char *changes_describe_runs(const struct changes *changes)
{
    const struct spread *spread = &changes->spread;
    guint old = spread->runs[OLD].all->len;

    if (!changes_have_repeats(changes))
        return NULL;
    if (!spread->is_paired)
        return g_strdup_printf("Per run, from %u old and %u new.", old, spread->runs[NEW].all->len);
    if (!spread->trimmed)
        return g_strdup_printf("Per run, from %u of each in turns.", old);
    return g_strdup_printf("Per run, from %u of each in turns, less the %u most uneven pairs.", old,
                           2 * spread->trimmed);
}
