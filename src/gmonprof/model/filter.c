#include "model/filter.h"

#include "model/pattern.h"
#include "model/timeline.h"
#include "model/timings.h"
#include "model/waits.h"

#include <string.h>

enum verdict { IN_MODULE = 1, IS_FOCUSED = 2, IS_IGNORED = 4 };

struct sieve {
    guint8 *verdicts; /* by function */
    enum state state;
};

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

static bool select_processes(const struct pattern *pattern, struct profile *profile,
                             bool by_command)
{
    bool has_any = false;

    for (guint i = 0; i < profile->processes->len; i++) {
        struct process *process = g_ptr_array_index(profile->processes, i);
        const char *program = process->program ? process->program->name : "";
        process->is_selected = selects(pattern, process->header.pid, process->header.rank,
                                       by_command ? process->command : program) ||
                               (by_command && !g_strcmp0(pattern->literal, process->label));
        has_any |= process->is_selected;
    }
    return has_any;
}

/* False if no process is left. Programs come first, since a shell's command line names them too. */
static bool select_threads(const struct filters *filters, struct profile *profile)
{
    struct pattern processes = pattern_new(filters->process);
    struct pattern threads = pattern_new(filters->thread);
    bool has_process =
        select_processes(&processes, profile, false) || select_processes(&processes, profile, true);

    for (guint i = 0; i < profile->threads->len; i++) {
        struct thread *thread = g_ptr_array_index(profile->threads, i);
        thread->is_selected =
            thread->process->is_selected && selects(&threads, thread->id, 0, thread->name);
    }
    pattern_clear(&processes);
    pattern_clear(&threads);
    return has_process;
}

static guint8 *judge_functions(const struct filters *filters, const struct profile *profile)
{
    struct pattern module = pattern_new(filters->module);
    struct pattern focus = pattern_new(filters->focus);
    struct pattern ignore = pattern_new(filters->ignore);
    guint8 *verdicts = g_malloc0(profile->functions->len);

    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        if (pattern_matches(&module, module_name_of(function)) ||
            (function->module && !g_strcmp0(filters->module, function->module->path)))
            verdicts[i] |= IN_MODULE;
        if (pattern_matches_function(&focus, function))
            verdicts[i] |= IS_FOCUSED;
        if (filters->ignore && pattern_matches_function(&ignore, function))
            verdicts[i] |= IS_IGNORED;
    }
    pattern_clear(&module);
    pattern_clear(&focus);
    pattern_clear(&ignore);
    return verdicts;
}

static guint8 judge_site(const struct sieve *sieve, const struct site *site)
{
    guint8 anywhere = 0;

    for (guint i = 0; i < site->location_count; i++)
        anywhere |= sieve->verdicts[site->locations[i]->function->id];
    return anywhere;
}

/* `anywhere` joins the verdicts on all the frames of a stack. */
static bool passes(const struct sieve *sieve, const struct function *innermost, unsigned anywhere)
{
    return sieve->verdicts[innermost->id] & IN_MODULE &&
           (anywhere & (IS_FOCUSED | IS_IGNORED)) == IS_FOCUSED;
}

static void sift_passes(struct process *process, bool is_by_thread)
{
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    const GArray *events = process->timeline.events;
    GArray *passes = process->timeline.passes;
    guint kept = 0;

    for (guint i = 0; is_by_thread && i < events->len; i++)
        g_hash_table_add(threads,
                         GUINT_TO_POINTER(g_array_index(events, struct event, i).thread_id));
    for (guint i = 0; process->is_selected && i < passes->len; i++) {
        const struct pass pass = g_array_index(passes, struct pass, i);
        if (!is_by_thread || g_hash_table_contains(threads, GUINT_TO_POINTER(pass.thread_id)))
            g_array_index(passes, struct pass, kept++) = pass;
    }
    g_array_set_size(passes, kept);
}

static void sift_nodes(struct sieve *sieve, struct profile *profile, bool is_by_thread)
{
    g_autofree bool *is_kept = g_new(bool, profile->nodes->len);
    g_autofree guint8 *anywhere = g_malloc0(profile->nodes->len);

    for (guint i = 0; i < profile->nodes->len; i++) {
        struct node *node = profile_node(profile, i);
        const struct site *site = profile_site_at(profile, node->site);
        const struct thread *thread = g_ptr_array_index(profile->threads, node->thread);

        anywhere[i] = (guint8)(judge_site(sieve, site) |
                               (node->parent == NO_NODE ? 0 : anywhere[node->parent]));
        is_kept[i] = thread->is_selected &&
                     sieve->state != (node->wait ? STATE_RUNNING : STATE_WAITING) &&
                     passes(sieve, site_innermost(site)->function, anywhere[i]);
    }
    timeline_keep_nodes(profile, is_kept);
    for (guint i = 0; i < profile->processes->len; i++)
        sift_passes(g_ptr_array_index(profile->processes, i), is_by_thread);
}

/* A counted call is a stack of two frames, and belongs to no thread. So is a range or a branch. */
static void sift_counts(struct sieve *sieve, GArray *counts, bool is_by_thread)
{
    guint kept = 0;

    for (guint i = 0; i < counts->len; i++) {
        struct call call = g_array_index(counts, struct call, i);
        struct function *callee = call.to->locations[0]->function;
        if (!is_by_thread && call.process->is_selected &&
            passes(sieve, callee, sieve->verdicts[callee->id] | judge_site(sieve, call.from)))
            g_array_index(counts, struct call, kept++) = call;
    }
    g_array_set_size(counts, kept);
}

static void sift_timings(struct sieve *sieve, struct profile *profile, bool is_by_thread)
{
    guint kept = 0;

    for (guint i = 0; i < profile->timings->len; i++) {
        struct timing timing = g_array_index(profile->timings, struct timing, i);
        const struct function *function = timing_function(&timing);
        if (!is_by_thread && timing.process->is_selected &&
            passes(sieve, function, sieve->verdicts[function->id]))
            g_array_index(profile->timings, struct timing, kept++) = timing;
    }
    g_array_set_size(profile->timings, kept);
}

static bool has_states(const struct profile *profile, enum state state, GError **error)
{
    for (guint i = 0; state != STATE_ANY && i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        bool is_wall_time = process->header.clock == GMON_CLOCK_WALL;
        if (!process_has_states(process) && (is_wall_time || state == STATE_WAITING))
            return FAIL(error, "--state cannot work on %s: %s", process->file,
                        waits_explain_absence(process));
    }
    return true;
}

static bool has_anything(const struct profile *profile)
{
    for (guint32 i = 0; i < profile->nodes->len; i++)
        if (profile_node(profile, i)->weight)
            return true;
    return profile->calls->len || profile->ranges->len || profile->branches->len ||
           profile->timings->len;
}

static bool sift(const struct filters *filters, struct profile *profile, GError **error)
{
    g_autofree guint8 *verdicts = judge_functions(filters, profile);
    struct sieve sieve = {verdicts, filters->state};

    if (!select_threads(filters, profile))
        return FAIL(error, "no process matches '%s'; gmonprof report --by process lists them",
                    filters->process);
    profile->module_filter = filters->module;
    sift_nodes(&sieve, profile, filters->thread);
    sift_counts(&sieve, profile->calls, filters->thread);
    sift_counts(&sieve, profile->ranges, filters->thread);
    sift_counts(&sieve, profile->branches, filters->thread);
    sift_timings(&sieve, profile, filters->thread);
    return true;
}

bool filters_apply(const struct filters *filters, struct profile *profile, GError **error)
{
    const struct excerpt *excerpt = &filters->excerpt;
    bool sifts = filters->process || filters->thread || filters->module || filters->focus ||
                 filters->ignore || filters->state != STATE_ANY;
    bool cuts = excerpt->asked_by && !filters->leaves_excerpt;

    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        profile->weight_before_filters += node->weight;
        profile->samples_before_filters += node->samples;
        profile_thread_of(profile, i)->process->running_before_filters +=
            node->wait ? 0 : node->weight;
    }
    if (!has_states(profile, filters->state, error) ||
        (!filters->may_keep_nothing && !excerpt_is_in_run(excerpt, profile, error)) ||
        (excerpt->block &&
         !(profile->shown.block = excerpt_find_block(profile, excerpt->block, error))) ||
        (sifts && !sift(filters, profile, error)))
        return false;
    if (cuts)
        excerpt_take(excerpt, profile);
    if (hiding_is_wanted(&filters->hiding))
        hiding_apply(&filters->hiding, profile, !filters->may_keep_nothing);
    if (!(sifts || cuts) || filters->may_keep_nothing || has_anything(profile))
        return true;
    return FAIL(
        error,
        "nothing in the profile passes the filters; gmonprof report --by %s lists what there is",
        !cuts            ? "function, module, thread or process"
        : excerpt->block ? "timing"
                         : "time");
}
