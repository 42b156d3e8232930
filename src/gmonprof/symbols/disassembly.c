#include "symbols/disassembly.h"

#include "model/brevity.h"
#include "model/text.h"
#include "symbols/demangle.h"
#include "symbols/elf_tables.h"
#include "symbols/overlays.h"

#include <string.h>

/* How the names of each processor's cross tools start. */
static const char *tool_pattern(guint16 machine)
{
    static const struct {
        guint16 machine;
        const char *pattern;
    } families[] = {
        {EM_X86_64, "x86.64"},
        {EM_386, "i.86"},
        {EM_AARCH64, "aarch64"},
        {EM_ARM, "arm"},
        {EM_SH, "sh"},
        {EM_MIPS, "mips|ee"},
        {EM_SPU, "spu"},
        {EM_PPC, "powerpc|pp[cu]"},
        {EM_PPC64, "powerpc|pp[cu]"},
        {EM_RISCV, "riscv"},
        {EM_S390, "s390"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(families); i++)
        if (families[i].machine == machine)
            return families[i].pattern;
    return "llvm";
}

static GPtrArray *list_tools(guint16 machine)
{
    GPtrArray *tools = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *pattern = g_strdup_printf("^(%s).*-objdump$", tool_pattern(machine));
    g_autoptr(GRegex) wanted = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
    const char *chosen = g_getenv("OBJDUMP");

    if (chosen && chosen[0]) {
        g_ptr_array_add(tools, g_strstrip(g_strdup(chosen)));
        return tools;
    }
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) listing = g_path_is_absolute(*folder) ? g_dir_open(*folder, 0, NULL) : NULL;
        for (const char *name; listing && (name = g_dir_read_name(listing));)
            if (g_regex_match(wanted, name, 0, NULL))
                g_ptr_array_add(tools, g_build_filename(*folder, name, NULL));
    }
    g_ptr_array_add(tools, g_strdup("objdump"));
    g_ptr_array_add(tools, g_strdup("llvm-objdump"));
    return tools;
}

/* Of <symbol+0x10>, only the offset is kept if the symbol is the one that is being shown. */
static gboolean shorten_target(const GMatchInfo *match, GString *text, gpointer own_symbol)
{
    g_autofree char *symbol = g_match_info_fetch(match, 1);
    g_autofree char *offset = g_match_info_fetch(match, 2);
    g_autofree char *folded = symbol_fold(symbol);
    g_autofree char *name = symbol_demangle(folded, false);
    g_autofree char *outline = brevity_outline(name);

    g_string_append_printf(text, "<%s%s>",
                           offset[0] && !g_strcmp0(symbol, own_symbol) ? "" : outline, offset);
    return false;
}

static char *tidy(struct binary *binary, guint64 address, char *listed)
{
    static GRegex *targets;
    const struct range *symbol = binary_find_symbol(binary, address);
    g_autofree char *safe = text_make_safe(g_strstrip(g_strdelimit(listed, "\t", ' ')));

    targets = targets ?: g_regex_new("<([^<> ]+?)((?:[+-]0x[0-9a-f]+)?)>", 0, 0, NULL);
    return g_regex_replace_eval(targets, safe, -1, 0, 0, shorten_target,
                                symbol ? (gpointer)symbol->value : NULL, NULL)
               ?: g_steal_pointer(&safe);
}

static void clear_instruction(gpointer instruction)
{
    g_free(((struct instruction *)instruction)->text);
}

/* An overlay is listed where it runs, and goes by where it is loaded. */
static char *run_tool(const char *tool, const struct binary *binary, const struct overlay *overlay,
                      guint64 start, guint64 end)
{
    g_autofree char *from = g_strdup_printf("--start-address=0x%" G_GINT64_MODIFIER "x", start);
    g_autofree char *to = g_strdup_printf("--stop-address=0x%" G_GINT64_MODIFIER "x", end);
    char *section = NULL;
    char *listing = NULL;
    size_t names = 0;
    GElf_Shdr header;

    if (overlay && elf_getshdrstrndx(binary->elf, &names) == 0 &&
        gelf_getshdr(elf_getscn(binary->elf, overlay->section), &header))
        section = elf_strptr(binary->elf, names, header.sh_name);
    char *command[] = {(char *)tool, "-d", "-z",         "--no-show-raw-insn",
                       from,         to,   binary->path, section ? "-j" : NULL,
                       section,      NULL};
    g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                 &listing, NULL, NULL, NULL);
    return listing;
}

/* ADDRESS: TEXT */
static void parse(struct binary *binary, char *listing, guint64 shift, GArray *instructions)
{
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *rest = NULL;
        guint64 address = g_ascii_strtoull(line, &rest, 16) + shift;

        if (rest > line && rest[0] == ':' && g_ascii_isspace(rest[1]) &&
            !strstr(rest, "file format"))
            g_array_append_val(instructions,
                               ((struct instruction){address, tidy(binary, address, rest + 1)}));
    }
}

GArray *disassembly_of(struct binary *binary, guint64 start, guint64 end, GError **error)
{
    g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(struct instruction));
    g_autoptr(GPtrArray) tools = list_tools(binary->machine);
    const struct overlay *overlay = overlays_loaded_from(binary, start);
    guint64 shift = overlay ? overlay->load_address - overlay->address : 0;

    if (!elf_code_at(binary, start, 1) || !g_file_test(binary->path, G_FILE_TEST_IS_REGULAR)) {
        (void)FAIL(error, "%s is not a file with that code in it", binary->path);
        return NULL;
    }
    g_array_set_clear_func(instructions, clear_instruction);
    for (guint i = 0; i < tools->len && !instructions->len; i++) {
        g_autofree char *listing =
            run_tool(g_ptr_array_index(tools, i), binary, overlay, start - shift, end - shift);
        parse(binary, listing, shift, instructions);
    }
    if (instructions->len)
        return g_steal_pointer(&instructions);
    (void)FAIL(error,
               "%s can read the code of %s; put that processor's objdump on the PATH or in "
               "OBJDUMP. binutils-multiarch knows most",
               tools->len > 1 ? "no objdump here" : "OBJDUMP names nothing that", binary->path);
    return NULL;
}
