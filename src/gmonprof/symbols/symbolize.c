#include "symbols/symbolize.h"

#include "model/brevity.h"
#include "model/waits.h"
#include "symbols/binary.h"
#include "symbols/demangle.h"
#include "symbols/look_up.h"

#include <string.h>

struct namer {
    struct profile *profile;
    const struct symbol_options *options;
    const struct module *module;
    GHashTable *functions; /* by the pointers in a named_frame, to demangle each name once */
    GHashTable *locals;    /* C++ functions, by bare name and where they are declared */
};

static const char *const marker_names[SITE_KINDS] = {
    [SITE_CODE] = "[unknown]",        [SITE_STUB] = "[unknown]",    [SITE_CUT] = "[cut]",
    [SITE_UNSAMPLED] = "[unsampled]", [SITE_DROPPED] = "[dropped]", [SITE_HIDDEN] = "[hidden]",
};

static const char *keep_path(struct profile *profile, const char *path)
{
    return path ? profile_keep(profile, path) : NULL;
}

static bool is_an_address(const char *symbol, const struct module *module)
{
    return g_str_has_prefix(symbol, module->name) &&
           g_str_has_prefix(symbol + strlen(module->name), "+0x");
}

/* Where g++ has only inlined a local function, its name has no parameters. Its line then tells it
 * from its overloads, and joins it to a copy elsewhere that has them. */
static struct function *add_local(struct namer *namer, const struct function *facts,
                                  const char *scope)
{
    g_autofree char *key = g_strdup_printf("%s:%u:%s", facts->file, facts->line, facts->bare_name);
    struct function *twin = g_hash_table_lookup(namer->locals, key);
    bool lacks_parameters = facts->name == facts->bare_name;

    if (twin && twin->name == twin->bare_name) {
        twin->name = facts->name;
        twin->symbol = facts->symbol;
    }
    if (twin && (lacks_parameters || twin->name == facts->name))
        return twin;
    twin = profile_function(namer->profile, facts, lacks_parameters ? key : scope);
    g_hash_table_insert(namer->locals, g_steal_pointer(&key), twin);
    return twin;
}

static char *demangle_frame(const struct named_frame *frame, const char *symbol,
                            bool with_parameters)
{
    if (!frame->is_folded)
        return symbol_demangle(symbol, with_parameters);
    g_auto(GStrv) twins = g_strsplit(symbol, FOLDED_SEPARATOR, -1);
    GString *name = g_string_new("[folded: ");
    for (char **twin = twins; *twin; twin++) {
        g_autofree char *plain = symbol_demangle(*twin, with_parameters);
        g_string_append_printf(name, "%s%s", twin > twins ? ", " : "", plain);
    }
    return g_string_free(g_string_append_c(name, ']'), false);
}

static char *name_frame(const struct namer *namer, const struct named_frame *frame,
                        const char *symbol, bool with_parameters)
{
    g_autofree char *name = demangle_frame(frame, symbol, with_parameters);

    return namer->options->merges_templates ? brevity_template(name) : g_steal_pointer(&name);
}

static struct function *add_function(struct namer *namer, const struct named_frame *frame)
{
    struct profile *profile = namer->profile;
    bool is_from_a_linker = namer->module && namer->module->record;
    g_autofree char *symbol =
        is_from_a_linker ? symbol_fold(frame->symbol) : g_strdup(frame->symbol);
    g_autofree char *name = name_frame(namer, frame, symbol, true);
    g_autofree char *bare_name = name_frame(namer, frame, symbol, false);
    g_autofree char *scope = frame->declared_file && !frame->is_external
                                 ? g_path_get_basename(frame->declared_file)
                                 : NULL;
    const struct function facts = {
        .name = profile_text(profile, "%s", name),
        .bare_name = profile_text(profile, "%s", bare_name),
        .symbol = profile_text(
            profile, "%s", frame->is_folded || strstr(name, "<" BREVITY_GAP ">") ? name : symbol),
        .file = keep_path(profile, frame->declared_file),
        .line = frame->declared_line,
        .module = namer->module,
        .is_unnamed = is_from_a_linker && is_an_address(symbol, namer->module)};

    return scope && frame->is_cplusplus ? add_local(namer, &facts, scope)
                                        : profile_function(profile, &facts, scope ?: "");
}

static struct function *find_function(struct namer *namer, const struct named_frame *frame)
{
    struct function *function = g_hash_table_lookup(namer->functions, frame->symbol);

    if (!function || g_strcmp0(function->file, frame->declared_file) != 0 ||
        (frame->is_cplusplus && function->line != frame->declared_line)) {
        function = add_function(namer, frame);
        g_hash_table_insert(namer->functions, (gpointer)frame->symbol, function);
    }
    return function;
}

/* `name` may be null, and `otherwise` is for a function that has no symbol. */
static void set_locations(struct namer *namer, struct site *site, const struct name *name,
                          const char *otherwise)
{
    site->location_count = name && !namer->options->no_inline ? name->frame_count : 1;
    site->locations = g_new(const struct location *, site->location_count);
    for (guint i = 0; i < site->location_count; i++) {
        struct named_frame frame = name ? name->frames[i] : (struct named_frame){0};
        frame.symbol = frame.symbol ?: i ? "[inlined]" : otherwise;
        const struct location location = {find_function(namer, &frame),
                                          keep_path(namer->profile, frame.file), frame.line};
        site->locations[i] = profile_location(namer->profile, location);
    }
}

static const char *name_by_offset(struct profile *profile, const char *base, guint64 offset)
{
    return profile_text(profile, "%s+0x%" G_GINT64_MODIFIER "x", base, offset);
}

static void name_module(struct namer *namer, const struct module *module)
{
    GHashTableIter sites;

    namer->module = module;
    g_hash_table_remove_all(namer->functions);
    g_hash_table_remove_all(namer->locals);
    g_hash_table_iter_init(&sites, module->sites);
    for (struct site *site; g_hash_table_iter_next(&sites, (gpointer *)&site, NULL);) {
        const struct name *name = names_find(&module->names, NAME_OF_CODE, site->address);
        bool is_unnamed = module->record && !(name && name->frames[0].symbol);
        set_locations(namer, site, name,
                      is_unnamed ? name_by_offset(namer->profile, module->name,
                                                  name ? name->start : site->address)
                                 : NAMELESS_GENERATED_CODE);
    }
}

static const char *name_lock(struct profile *profile, const struct wait *wait)
{
    const struct module *module = wait->module;
    const struct name *name = names_find(&module->names, NAME_OF_LOCK, wait->address);

    if (!module->record)
        return profile_text(profile, "0x%" G_GINT64_MODIFIER "x", wait->address);
    if (!name || !name->frames[0].symbol)
        return name_by_offset(profile, module->name, wait->address);
    g_autofree char *variable = symbol_demangle(name->frames[0].symbol, false);
    return name->start != wait->address
               ? name_by_offset(profile, variable, wait->address - name->start)
               : profile_text(profile, "%s", variable);
}

static void name_locks(struct profile *profile)
{
    GHashTableIter each;

    waits_refine(profile);
    g_hash_table_iter_init(&each, profile->waits);
    for (struct wait *wait; g_hash_table_iter_next(&each, (gpointer *)&wait, NULL);)
        wait->lock_name = wait->module ? name_lock(profile, wait) : NULL;
}

bool symbolize(struct profile *profile, const struct symbol_options *options, GError **error)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct namer namer = {profile, options, NULL, functions, locals};

    if (options->program && !binary_open(options->program, options->sysroot, error))
        return false;
    if (options->sysroot && !g_file_test(options->sysroot, G_FILE_TEST_IS_DIR))
        return FAIL(error, "--sysroot %s: not a directory", options->sysroot);
    look_up_names(profile, options, WITH_CACHE);
    for (guint kind = 0; kind < SITE_KINDS; kind++)
        set_locations(&namer, profile_site_at(profile, kind), NULL, marker_names[kind]);
    for (guint i = 0; i < profile->modules->len; i++)
        name_module(&namer, g_ptr_array_index(profile->modules, i));
    name_locks(profile);
    return true;
}
