#include "symbols/look_up.h"

#include "model/progress.h"
#include "model/waits.h"
#include "symbols/binary_names.h"
#include "symbols/cache.h"
#include "symbols/locate.h"
#include "symbols/perf_map.h"

struct question {
    enum name_kind kind;
    guint64 address;
};

struct seeker {
    struct profile *profile;
    const struct symbol_options *options;
    enum caching caching;
    guint done;
};

/* Which kind of lock it is shows only once the code has names. */
static void ask_of_lock(GArray *questions, const struct wait *wait)
{
    const struct question either[] = {{NAME_OF_LOCK, wait->address},
                                      {NAME_OF_LOCK, waits_rwlock_around(wait->address)}};

    g_array_append_vals(questions, either, wait->kind == GMON_WAIT_LOCK ? 1 : 2);
}

static GArray *list_questions(const struct profile *profile, const struct module *module)
{
    GArray *questions = g_array_new(false, false, sizeof(struct question));
    GHashTableIter each;

    g_hash_table_iter_init(&each, module->sites);
    for (struct site *site; g_hash_table_iter_next(&each, (gpointer *)&site, NULL);)
        g_array_append_val(questions, ((struct question){NAME_OF_CODE, site->address}));
    g_hash_table_iter_init(&each, profile->waits);
    for (struct wait *wait; module->record && module->has_locks &&
                            g_hash_table_iter_next(&each, (gpointer *)&wait, NULL);)
        if (wait->module == module)
            ask_of_lock(questions, wait);
    return questions;
}

#define FOR_EACH_QUESTION(question, questions)                                                     \
    for (const struct question *question = (const void *)(questions)->data;                        \
         question && question < &g_array_index(questions, struct question, (questions)->len);      \
         question++)

/* These two say whether the module's names have gained by it. */
static bool ask_binary(struct seeker *seeker, struct names *names, struct binary *binary,
                       const GArray *questions)
{
    bool has_gained = !names->file.are_known;

    FOR_EACH_QUESTION(question, questions)
    {
        if (name_quality(names_find(names, question->kind, question->address)) < BEST_NAME_QUALITY)
            has_gained |= names_offer(names, question->kind,
                                      binary_name(binary, question->kind, question->address));
        progress_show("looking up addresses", ++seeker->done, seeker->profile->sites->len);
    }
    if (has_gained)
        names->file = binary_file_facts(binary);
    return has_gained;
}

static bool ask_map(struct names *names, const GArray *map, const GArray *questions)
{
    g_autofree struct name *name = name_new(0, 1);
    bool has_gained = false;

    FOR_EACH_QUESTION(question, questions)
    {
        const struct range *range = ranges_find(map, question->address);
        if (!range || question->kind != NAME_OF_CODE)
            continue;
        name->address = name->start = question->address;
        name->frames[0].symbol = range->value;
        has_gained |= names_offer(names, NAME_OF_CODE, name);
    }
    return has_gained;
}

static void ask_cache(struct names *names, const struct names *cached, const GArray *questions)
{
    bool has_gained = !names->file.are_known && cached->file.are_known;

    FOR_EACH_QUESTION(question, questions)
    has_gained |=
        names_offer(names, question->kind, names_find(cached, question->kind, question->address));
    if (has_gained && cached->file.are_known)
        names->file = cached->file;
}

static guint count_answers(const struct names *names, const GArray *questions)
{
    guint count = 0;

    FOR_EACH_QUESTION(question, questions)
    count += names_find(names, question->kind, question->address) != NULL;
    return count;
}

static void use_cache(struct seeker *seeker, struct module *module, const GArray *questions,
                      bool has_news)
{
    g_auto(Names) cached = {0};

    if (seeker->caching == WITHOUT_CACHE || (module->record && module->record->image_size))
        return;
    cache_read(module, seeker->profile->strings, &cached);
    ask_cache(&module->names, &cached, questions);
    if (has_news && names_offer_all(&cached, &module->names))
        cache_add(module, seeker->profile->strings, &module->names);
}

static void look_up_generated(struct seeker *seeker, struct module *module, const GArray *questions)
{
    if (count_answers(&module->names, questions) == questions->len)
        return;
    g_autoptr(GArray) map = perf_map_read(seeker->profile, module->first_user);
    use_cache(seeker, module, questions, ask_map(&module->names, map, questions));
}

static void warn_of_loss(struct profile *profile, const struct module *module, const char *cause,
                         bool is_partial)
{
    g_autofree char *identity =
        module->build_id[0] ? g_strdup_printf(" (build id %s)", module->build_id) : g_strdup("");

    profile_warn(profile,
                 "%s, so %s%s is shown by address. Pass the file that ran%s with --exe FILE or "
                 "--sysroot DIR, copy it beside the recording, install that version of its "
                 "package, or set DEBUGINFOD_URLS",
                 cause, is_partial ? "a part of " : "", module->name, identity);
}

static void look_up_file(struct seeker *seeker, struct module *module, const GArray *questions)
{
    struct names *names = &module->names;
    g_autoptr(GError) cause = NULL;
    bool was_stored = names->file.are_known && count_answers(names, questions) == questions->len;
    struct binary *binary = locate_binary(seeker->profile, module, seeker->options, &cause);
    bool has_news = binary && ask_binary(seeker, names, binary, questions);

    if (!was_stored)
        use_cache(seeker, module, questions, has_news);
    if (!binary && module->copied_symbols) {
        g_autoptr(GArray) map = perf_map_parse(seeker->profile, module->copied_symbols);
        ask_map(names, map, questions);
    }
    guint answers = count_answers(names, questions);
    module->is_lost = answers < questions->len || (!answers && !names->file.are_known);
    if (module->is_lost)
        warn_of_loss(seeker->profile, module, cause ? cause->message : module->path, answers);
    if (names->file.trouble)
        profile_warn(seeker->profile, "%s: %s", module->name, names->file.trouble);
}

void look_up_names(struct profile *profile, const struct symbol_options *options,
                   enum caching caching)
{
    struct seeker seeker = {profile, options, caching, 0};

    for (guint i = 0; i < profile->modules->len; i++) {
        struct module *module = g_ptr_array_index(profile->modules, i);
        g_autoptr(GArray) questions = list_questions(profile, module);

        if (!module->record)
            look_up_generated(&seeker, module, questions);
        /* The kind of program may be the reason why it has no samples. */
        else if (questions->len ||
                 (module->record->is_program && module->first_user->header.is_first))
            look_up_file(&seeker, module, questions);
    }
    progress_show("looking up addresses", 1, 1);
}
