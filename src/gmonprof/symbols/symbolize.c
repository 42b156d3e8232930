#include "symbols/symbolize.h"

#include "model/progress.h"
#include "model/waits.h"
#include "symbols/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/elf_tables.h"
#include "symbols/locate.h"
#include "symbols/overlays.h"
#include "symbols/perf_map.h"

#include <string.h>

struct namer {
    struct profile *profile;
    const struct symbol_options *options;
    const struct module *module;
    GHashTable *functions; /* by the pointers in a debug_frame, to demangle each name once */
    GHashTable *locals;    /* C++ functions, by bare name and where they are declared */
    GArray *frames;
    guint done;
};

static const char *const marker_names[SITE_KINDS] = {
    [SITE_CODE] = "[unknown]",        [SITE_STUB] = "[unknown]",    [SITE_CUT] = "[cut]",
    [SITE_UNSAMPLED] = "[unsampled]", [SITE_DROPPED] = "[dropped]",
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

static struct function *add_function(struct namer *namer, const struct debug_frame *frame)
{
    struct profile *profile = namer->profile;
    bool is_from_a_linker = namer->module && namer->module->record;
    g_autofree char *symbol =
        is_from_a_linker ? symbol_fold(frame->symbol) : g_strdup(frame->symbol);
    g_autofree char *name = symbol_demangle(symbol, true);
    g_autofree char *bare_name = symbol_demangle(symbol, false);
    g_autofree char *scope = frame->declared_file && !frame->is_external
                                 ? g_path_get_basename(frame->declared_file)
                                 : NULL;
    const struct function facts = {.name = profile_text(profile, "%s", name),
                                   .bare_name = profile_text(profile, "%s", bare_name),
                                   .symbol = profile_text(profile, "%s", symbol),
                                   .file = keep_path(profile, frame->declared_file),
                                   .line = frame->declared_line,
                                   .module = namer->module,
                                   .is_unnamed =
                                       is_from_a_linker && is_an_address(symbol, namer->module)};

    return scope && frame->is_cplusplus ? add_local(namer, &facts, scope)
                                        : profile_function(profile, &facts, scope ?: "");
}

static struct function *find_function(struct namer *namer, const struct debug_frame *frame)
{
    struct function *function = g_hash_table_lookup(namer->functions, frame->symbol);

    if (!function || g_strcmp0(function->file, frame->declared_file) != 0 ||
        (frame->is_cplusplus && function->line != frame->declared_line)) {
        function = add_function(namer, frame);
        g_hash_table_insert(namer->functions, (gpointer)frame->symbol, function);
    }
    return function;
}

/* `symbol` names the outermost of the namer's frames. */
static void set_locations(struct namer *namer, struct site *site, const char *symbol)
{
    if (!namer->frames->len)
        g_array_set_size(namer->frames, 1);
    struct debug_frame *frames = (void *)namer->frames->data;

    frames[0].symbol = symbol;
    site->location_count = namer->options->no_inline ? 1 : namer->frames->len;
    site->locations = g_new(const struct location *, site->location_count);
    for (guint i = 0; i < site->location_count; i++) {
        frames[i].symbol = frames[i].symbol ?: "[inlined]";
        const struct location location = {find_function(namer, &frames[i]),
                                          keep_path(namer->profile, frames[i].file),
                                          frames[i].line};
        site->locations[i] = profile_location(namer->profile, location);
    }
    g_array_set_size(namer->frames, 0);
}

static const char *name_in_binary(struct namer *namer, struct binary *binary, guint64 address)
{
    if (binary) {
        const struct range *range = binary_find_symbol(binary, address);
        if (!overlays_hold(binary, address)) /* the lines of all of them are at one address */
            debug_info_find(binary, address, namer->frames);
        if (range)
            return range->value;
        if (namer->frames->len && g_array_index(namer->frames, struct debug_frame, 0).symbol)
            return g_array_index(namer->frames, struct debug_frame, 0).symbol;
        range = binary_find_unwind_range(binary, address);
        address = range ? range->start : address;
    }
    return profile_text(namer->profile, "%s+0x%" G_GINT64_MODIFIER "x", namer->module->name,
                        address);
}

static void name_module(struct namer *namer, struct module *module)
{
    struct binary *binary =
        module->record ? locate_binary(namer->profile, module, namer->options) : NULL;
    g_autoptr(GArray) map =
        module->record ? NULL : perf_map_read(namer->profile, module->first_user);
    GHashTableIter sites;
    GElf_Shdr imports;

    module->binary = binary;
    module->is_lost = module->record && !binary;
    /* With cgo, it has versioned imports from libc. */
    module->is_pure_go =
        binary && elf_find_section(binary->elf, ".go.buildinfo", &(GElf_Shdr){0}) &&
        !(elf_find_section(binary->elf, ".gnu.version_r", &imports) && imports.sh_size);
    namer->module = module;
    g_hash_table_remove_all(namer->functions);
    g_hash_table_remove_all(namer->locals);
    g_hash_table_iter_init(&sites, module->sites);
    for (struct site *site; g_hash_table_iter_next(&sites, (gpointer *)&site, NULL);) {
        const struct range *generated = map ? ranges_find(map, site->address) : NULL;
        set_locations(namer, site,
                      !map        ? name_in_binary(namer, binary, site->address)
                      : generated ? generated->value
                                  : NAMELESS_GENERATED_CODE);
        progress_show("looking up addresses", ++namer->done,
                      namer->profile->sites->len - SITE_KINDS);
    }
}

static const char *name_lock(struct profile *profile, const struct wait *wait)
{
    const struct module *module = wait->module;
    GElf_Off offset = 0;
    GElf_Sym entry = {0};
    const char *symbol = module->binary
                             ? dwfl_module_addrinfo(module->binary->module, wait->address, &offset,
                                                    &entry, NULL, NULL, NULL)
                             : NULL;

    if (!module->record)
        return profile_text(profile, "0x%" G_GINT64_MODIFIER "x", wait->address);
    if (!symbol || offset >= entry.st_size)
        return profile_text(profile, "%s+0x%" G_GINT64_MODIFIER "x", module->name, wait->address);
    g_autofree char *name = symbol_demangle(symbol, false);
    return offset ? profile_text(profile, "%s+0x%" G_GINT64_MODIFIER "x", name, offset)
                  : profile_text(profile, "%s", name);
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
    g_autoptr(GArray) frames = g_array_new(false, true, sizeof(struct debug_frame));
    g_autoptr(GHashTable) locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct namer namer = {profile, options, NULL, functions, locals, frames, 0};

    if (options->program && !binary_open(options->program, options->sysroot, error))
        return false;
    if (options->sysroot && !g_file_test(options->sysroot, G_FILE_TEST_IS_DIR))
        return FAIL(error, "--sysroot %s: not a directory", options->sysroot);
    for (guint kind = 0; kind < SITE_KINDS; kind++)
        set_locations(&namer, profile_site_at(profile, kind), marker_names[kind]);
    for (guint i = 0; i < profile->modules->len; i++) {
        struct module *module = g_ptr_array_index(profile->modules, i);
        /* The kind of program may be the reason why it has no samples. */
        if (g_hash_table_size(module->sites) || (module->record && module->has_locks) ||
            (module->record && module->record->is_program && module->first_user->header.is_first))
            name_module(&namer, module);
    }
    name_locks(profile);
    return true;
}
