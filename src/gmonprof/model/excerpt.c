#include "model/excerpt.h"

#include "model/text.h"
#include "model/timeline.h"
#include "model/timings.h"

enum { MOST_NAMES_SHOWN = 12 };

struct cutter {
    const struct excerpt *excerpt;
    const char *block;
    struct profile *profile;
    GArray *timings;
};

static char *fold_name(const char *name)
{
    g_autofree char *safe = text_make_safe(name);
    g_autofree char *composed = g_utf8_normalize(g_strstrip(safe), -1, G_NORMALIZE_DEFAULT);

    return g_utf8_casefold(composed, -1);
}

const char *excerpt_find_block(const struct profile *profile, const char *name, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) list = g_string_new("");
    g_autofree char *wanted = fold_name(name);
    const char *similar = NULL;

    for (guint i = 0; i < profile->timings->len; i++) {
        const struct timing *timing = &g_array_index(profile->timings, struct timing, i);
        const char *own = block_name(timing->site);
        if (timing->kind != GMON_COUNTER_BLOCK || !g_hash_table_add(seen, (gpointer)own))
            continue;
        if (g_str_equal(own, name))
            return own;
        g_autofree char *folded = fold_name(own);
        similar = g_str_equal(folded, wanted) ? own : similar;
        if (g_hash_table_size(seen) <= MOST_NAMES_SHOWN)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", own);
    }
    if (!similar && list->len)
        (void)FAIL(error, "no block is named '%s'; the profile has %s%s", name, list->str,
                   g_hash_table_size(seen) > MOST_NAMES_SHOWN ? ", ..." : "");
    else if (!similar)
        (void)FAIL(error, "the profile has no blocks; mark them with GMON_BLOCK, from gmonprof.h");
    return similar;
}

bool excerpt_is_in_run(const struct excerpt *excerpt, const struct profile *profile, GError **error)
{
    g_autofree char *from = text_duration((double)excerpt->from);
    g_autofree char *end = text_duration((double)profile->shown.to);

    return !excerpt->from || excerpt->from < profile->shown.to ||
           FAIL(error, "--from is %s, but the run lasts only %s", from, end);
}

static bool is_chosen(const struct cutter *cutter, const struct pass *pass)
{
    return block_name(pass->block) == cutter->block &&
           (pass->length > cutter->excerpt->slower_than || !cutter->excerpt->slower_than);
}

static bool is_in_block(const struct cutter *cutter, GHashTable *by_number, guint32 number)
{
    TIMELINE_FOR_EACH_ENCLOSING (pass, by_number, number)
        if (is_chosen(cutter, pass))
            return true;
    return !cutter->block;
}

static void take_events(struct cutter *cutter, struct process *process, GHashTable *by_number)
{
    GArray *events = process->timeline.events;
    guint kept = 0;

    for (guint i = 0; i < events->len; i++) {
        const struct event event = event_clip(process, g_array_index(events, struct event, i),
                                              cutter->excerpt->from, excerpt_end(cutter->excerpt));
        struct node *node = profile_node(cutter->profile, event.node);
        if (!event.weight || !is_in_block(cutter, by_number, event.pass))
            continue;
        g_array_index(events, struct event, kept++) = event;
        node->weight += event.weight;
        node->samples += event.samples;
    }
    g_array_set_size(events, kept);
}

/* One block in one process. */
struct account {
    struct timing timing;
    guint64 counted; /* passes, in the whole run */
    guint64 on_timeline;
};

static GHashTable *open_accounts(const struct profile *profile, const struct process *process,
                                 guint *next_timing)
{
    GHashTable *accounts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (; *next_timing < profile->timings->len; ++*next_timing) {
        const struct timing *timing = &g_array_index(profile->timings, struct timing, *next_timing);
        if (timing->process != process)
            break;
        if (timing->kind != GMON_COUNTER_BLOCK)
            continue;
        struct account *account = g_hash_table_lookup(accounts, timing->site);
        if (!account) {
            g_hash_table_insert(accounts, (gpointer)timing->site,
                                account = g_new0(struct account, 1));
            account->timing =
                (struct timing){process, timing->site, timing->kind, .has_lengths = true};
        }
        account->timing.lacks_self |= timing->self != timing->total;
        account->timing.has_lengths &= timing->has_lengths;
    }
    for (guint i = 0; i < process->lengths->len; i++) {
        const struct length_count *entry = &g_array_index(process->lengths, struct length_count, i);
        struct account *account = g_hash_table_lookup(accounts, entry->block);
        if (account)
            account->counted += entry->count;
    }
    return accounts;
}

/* A pass with no sample may be inside a chosen one and not say so, so with a block only its own
 * figures are known. */
static GArray *take_passes(const struct cutter *cutter, struct process *process,
                           GHashTable *by_number, GHashTable *accounts)
{
    const struct excerpt *excerpt = cutter->excerpt;
    GArray *kept = g_array_new(false, false, sizeof(struct pass));

    g_array_set_size(process->lengths, 0);
    for (guint i = 0; i < process->timeline.passes->len; i++) {
        const struct pass *pass = &g_array_index(process->timeline.passes, struct pass, i);
        struct account *account = g_hash_table_lookup(accounts, pass->block);
        bool is_own = !cutter->block || is_chosen(cutter, pass);

        if (account)
            account->on_timeline += !pass->is_open;
        if (!excerpt_overlaps(excerpt, pass_start(pass), pass->time) ||
            !(is_own || is_in_block(cutter, by_number, pass->outer)))
            continue;
        g_array_append_val(kept, *pass);
        if (!account || !is_own)
            continue;
        account->timing.calls++;
        account->timing.total += pass->length;
        account->timing.longest = MAX(account->timing.longest, pass->length);
        g_array_append_val(process->lengths, ((struct length_count){pass->block, pass->length, 1}));
    }
    return kept;
}

/* Figures from only some of the passes would be those of the longer ones. */
static void close_accounts(struct cutter *cutter, GHashTable *accounts, GHashTable *incomplete)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, accounts);
    for (struct account *account; g_hash_table_iter_next(&each, NULL, (gpointer *)&account);) {
        struct timing *timing = &account->timing;
        guint64 slack = timing->process->is_live ? account->counted / 100 + 2 : 0;
        timing->self = timing->lacks_self ? 0 : timing->total;
        if (account->on_timeline + slack < account->counted || !timing->has_lengths)
            g_hash_table_add(incomplete, timing_function(timing));
        if (timing->calls)
            g_array_append_val(cutter->timings, *timing);
    }
}

static void replace_timings(const struct cutter *cutter, GHashTable *incomplete)
{
    struct profile *profile = cutter->profile;

    g_array_set_size(profile->timings, 0);
    for (guint i = 0; i < cutter->timings->len; i++) {
        const struct timing *timing = &g_array_index(cutter->timings, struct timing, i);
        if (!g_hash_table_contains(incomplete, timing_function(timing)))
            g_array_append_val(profile->timings, *timing);
    }
}

void excerpt_take(const struct excerpt *excerpt, struct profile *profile)
{
    g_autoptr(GArray) timings = g_array_new(false, false, sizeof(struct timing));
    g_autoptr(GHashTable) incomplete = g_hash_table_new(NULL, NULL);
    struct cutter cutter = {excerpt, profile->shown.block, profile, timings};

    for (guint32 i = 0; i < profile->nodes->len; i++)
        profile_node(profile, i)->weight = profile_node(profile, i)->samples = 0;
    for (guint i = 0, next_timing = 0; i < profile->processes->len; i++) {
        struct process *process = g_ptr_array_index(profile->processes, i);
        g_autoptr(GHashTable) by_number = timeline_number_passes(&process->timeline);
        g_autoptr(GHashTable) accounts = open_accounts(profile, process, &next_timing);

        take_events(&cutter, process, by_number);
        GArray *passes = take_passes(&cutter, process, by_number, accounts);
        g_array_unref(process->timeline.passes);
        process->timeline.passes = passes;
        close_accounts(&cutter, accounts, incomplete);
    }
    profile->shown.lacks_counts = profile->calls->len || profile->timings->len;
    replace_timings(&cutter, incomplete);
    g_array_set_size(profile->calls, 0);
    profile->shown.is_from_events = true;
    profile->shown.from = excerpt->from;
    profile->shown.to = MAX(MIN(profile->shown.to, excerpt_end(excerpt)), excerpt->from);
    profile->shown.is_narrowed = excerpt->from || excerpt->to;
}
