#include "export/exports.h"
#include "model/tree.h"
#include "tallies.h"

#include <gelf.h>

enum { FIRST_ADDRESS = 0x1000, FUNCTION_SIZE = 16, TEXT_SECTION = 1, STRING_SECTION = 3 };

/* After the functions come the root of all stacks, and a symbol that marks the end. */
static guint64 address_of(guint index)
{
    return FIRST_ADDRESS + (guint64)index * FUNCTION_SIZE;
}

static guint64 address_of_function(const struct profile *profile, const struct function *function)
{
    return address_of(function ? function->id : profile->functions->len);
}

static void add_tally(GArray *tallies, guint64 from, guint64 to, guint64 amount)
{
    const struct gmon_tally tally = {from, to, amount};

    g_array_append_val(tallies, tally);
}

static void write_profile(const struct profile *profile, FILE *out)
{
    g_autoptr(Tree) tree = tree_of(profile, TREE_TOP_DOWN, 0);
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(struct gmon_tally));
    g_autoptr(GArray) arcs = g_array_new(false, false, sizeof(struct gmon_tally));
    struct gmon_writer writer = {.sink = export_sink(out),
                                 .address_size = sizeof(guint64),
                                 .big_endian = G_BYTE_ORDER == G_BIG_ENDIAN,
                                 .counts_instructions = profile_counts_instructions(profile)};
    bool has_calls = profile->calls->len;

    for (guint i = 1; i < tree->branches->len; i++) {
        const struct branch *branch = g_ptr_array_index(tree->branches, i);
        guint64 address = address_of_function(profile, branch->subject);
        add_tally(hits, address, 0, branch->self);
        if (!has_calls)
            add_tally(arcs, address_of_function(profile, branch->parent->subject), address,
                      branch->total);
    }
    for (guint i = 0; i < profile->calls->len; i++) {
        const struct call *call = &g_array_index(profile->calls, struct call, i);
        add_tally(arcs, address_of_function(profile, site_innermost(call->from)->function),
                  address_of_function(profile, call->to->locations[0]->function), call->count);
    }
    gmon_writer_begin(&writer, has_calls);
    gmon_tallies_write_histogram(&writer, (void *)hits->data, hits->len);
    gmon_tallies_write_arcs(&writer, (void *)arcs->data, arcs->len);
    gmon_writer_end(&writer);
}

/* gprof filters local symbols by name, but takes any global function. */
static void add_symbol(GArray *symbols, GString *strings, const char *name, const char *module)
{
    const Elf64_Sym symbol = {.st_name = (Elf64_Word)strings->len,
                              .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                              .st_shndx = TEXT_SECTION,
                              .st_value = address_of(symbols->len - 1),
                              .st_size = FUNCTION_SIZE};

    g_array_append_val(symbols, symbol);
    g_string_append_printf(strings, "%s%s%s", name, module ? "@" : "", module ?: "");
    g_string_append_c(strings, '\0');
}

static void add_section(Elf *elf, Elf64_Shdr header, Elf_Type type, void *contents, gsize size)
{
    Elf_Scn *section = elf_newscn(elf);

    *elf64_getshdr(section) = header;
    *elf_newdata(section) = (Elf_Data){
        .d_buf = contents, .d_type = type, .d_version = EV_CURRENT, .d_size = size, .d_align = 8};
}

static bool write_elf(GArray *symbols, GString *strings, FILE *out)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fileno(out), ELF_C_WRITE, NULL);
    Elf64_Ehdr *header = elf ? elf64_newehdr(elf) : NULL;

    if (header) {
        header->e_ident[EI_DATA] = G_BYTE_ORDER == G_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB;
        header->e_type = ET_EXEC;
        header->e_machine = EM_NONE;
        header->e_version = EV_CURRENT;
        header->e_shstrndx = STRING_SECTION;
        add_section(elf,
                    (Elf64_Shdr){.sh_name = 1,
                                 .sh_type = SHT_NOBITS,
                                 .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                 .sh_addr = FIRST_ADDRESS},
                    ELF_T_BYTE, NULL, (gsize)symbols->len * FUNCTION_SIZE);
        add_section(elf,
                    (Elf64_Shdr){.sh_name = 7,
                                 .sh_type = SHT_SYMTAB,
                                 .sh_link = STRING_SECTION,
                                 .sh_info = 1,
                                 .sh_entsize = sizeof(Elf64_Sym)},
                    ELF_T_SYM, symbols->data, symbols->len * sizeof(Elf64_Sym));
        add_section(elf, (Elf64_Shdr){.sh_name = 15, .sh_type = SHT_STRTAB}, ELF_T_BYTE,
                    strings->str, strings->len);
    }
    bool is_written = header && elf_update(elf, ELF_C_WRITE) >= 0;
    elf_end(elf);
    return is_written;
}

bool export_gprof(struct profile *profile, FILE *out, FILE *symbols_out, GError **error)
{
    static const char section_names[] = "\0.text\0.symtab\0.strtab";
    g_autoptr(GString) strings = g_string_new_len(section_names, sizeof section_names);
    g_autoptr(GArray) symbols = g_array_new(false, true, sizeof(Elf64_Sym));

    g_array_set_size(symbols, 1);
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        const struct module *module = function->module;
        bool is_in_library = module && module->record && !module->record->is_program &&
                             !g_str_has_prefix(function->name, module->name);
        add_symbol(symbols, strings, function->name, is_in_library ? module->name : NULL);
    }
    add_symbol(symbols, strings, "[all]", NULL);
    add_symbol(symbols, strings, "[end]", NULL);
    write_profile(profile, out);
    return write_elf(symbols, strings, symbols_out) ||
           FAIL(error, "cannot write the symbols: %s", elf_errmsg(-1));
}
