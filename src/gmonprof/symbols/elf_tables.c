#include "symbols/elf_tables.h"

#include "symbols/folding.h"
#include "symbols/overlays.h"

#include <dwarf.h>
#include <string.h>

Elf_Data *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names = 0;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
            return header->sh_type == SHT_SYMTAB ? elf_getdata(section, NULL)
                                                 : elf_rawdata(section, NULL);
    return NULL;
}

const guint8 *elf_code_at(const struct binary *binary, guint64 address, gsize size)
{
    const struct overlay *overlay = overlays_loaded_from(binary, address);
    GElf_Shdr header;

    if (overlay && size <= overlay->size - (address - overlay->load_address))
        return overlay->bytes + (address - overlay->load_address);
    if (overlays_hold(binary, address))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            address - header.sh_addr >= header.sh_size)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        guint64 offset = address - header.sh_addr;
        if (data && data->d_buf && offset < data->d_size && size <= data->d_size - offset)
            return (const guint8 *)data->d_buf + offset;
    }
    return NULL;
}

guint64 elf_number(const guint8 *bytes, unsigned size, bool big_endian)
{
    guint64 value = 0;

    for (unsigned i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

guint32 elf_word_at(const struct binary *binary, const void *bytes)
{
    return (guint32)elf_number(bytes, sizeof(guint32), binary->big_endian);
}

/* The innermost symbol wins, and one with no size comes last. Of aliases, the one that people write
 * wins: malloc, not __libc_malloc. */
static guint64 rank_symbol(const char *name, const GElf_Sym *symbol)
{
    guint64 size = symbol->st_size ?: G_MAXUINT32;
    guint64 flaws = MIN(strspn(name, "_"), 7) << 10 |
                    (guint64)(GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 9 |
                    MIN(strcspn(name, "@"), 511);

    return ~(MIN(size, G_MAXUINT32) << 16 | flaws);
}

struct code_symbol {
    const char *name;
    GElf_Sym entry;
    guint64 start;
    guint64 limit; /* that its code cannot pass, if it has no size */
};

/* Only a full symbol table shows that no other function comes between two symbols. */
static bool read_symbol(const struct binary *binary, int index, struct code_symbol *symbol)
{
    GElf_Word section = SHN_UNDEF;
    GElf_Shdr header;
    GElf_Shdr table;
    Dwarf_Addr bias = 0;
    Elf *elf = NULL;

    symbol->name = dwfl_module_getsym_info(binary->module, index, &symbol->entry, &symbol->start,
                                           &section, &elf, &bias);
    if (!symbol->name || !symbol->name[0] || section == SHN_UNDEF || section == (GElf_Word)-1)
        return false;
    const struct overlay *overlay =
        elf == binary->elf ? overlays_of_section(binary, section) : NULL;
    if (overlay && overlay->load_address == overlay->address)
        return false;
    guint64 shift = overlay ? overlay->load_address - overlay->address : 0;
    symbol->start += shift;
    int type = GELF_ST_TYPE(symbol->entry.st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    if (symbol->entry.st_size)
        return is_function || type == STT_NOTYPE;
    bool is_label = type == STT_NOTYPE && GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL;
    if ((!is_function && !is_label) || !gelf_getshdr(elf_getscn(elf, section), &header))
        return false;
    symbol->limit = elf_find_section(elf, ".symtab", &table)
                        ? shift + bias + header.sh_addr + header.sh_size
                        : symbol->start + 1;
    return is_function || header.sh_flags & SHF_EXECINSTR;
}

/* Assembly often has no size. It ends where its unwind table says, or else at the next code. */
static guint64 find_end(struct binary *binary, const struct code_symbol *symbol,
                        const GArray *starts)
{
    const struct range *unwound = binary_find_unwind_range(binary, symbol->start);

    if (unwound)
        return unwound->start == symbol->start ? unwound->end : symbol->start + 1;
    return MIN(MIN(ranges_next_start(starts, symbol->start),
                   ranges_next_start(binary->unwind_ranges, symbol->start)),
               symbol->limit);
}

/* sh-elf, the Dreamcast's compiler, puts one before every C name. */
static bool has_leading_underscores(const struct binary *binary)
{
    int count = binary->machine == EM_SH ? dwfl_module_getsymtab(binary->module) : 0;

    for (int i = 1; i < count; i++) {
        struct code_symbol symbol = {0};
        if (read_symbol(binary, i, &symbol) && !strcmp(symbol.name, "_main"))
            return true;
    }
    return false;
}

void elf_add_symbols(struct binary *binary, GArray *ranges)
{
    g_autoptr(GArray) sizeless = g_array_new(false, false, sizeof(struct code_symbol));
    g_autoptr(GArray) starts = ranges_new();
    bool has_underscores = has_leading_underscores(binary);
    bool has_versions = elf_find_section(binary->elf, ".gnu.version_d", &(GElf_Shdr){0});

    for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        struct code_symbol symbol = {0};

        if (!read_symbol(binary, i, &symbol))
            continue;
        symbol.name += has_underscores && symbol.name[0] == '_';
        if (binary->machine == EM_ARM)
            symbol.start &= ~(guint64)1; /* the Thumb bit */
        if (folding_is_candidate(symbol.name, &symbol.entry, has_versions))
            g_hash_table_add(binary->foldable, (gpointer)symbol.name);
        ranges_add(starts, symbol.start, symbol.start + 1, 0, NULL);
        if (symbol.entry.st_size)
            ranges_add(ranges, symbol.start, symbol.start + symbol.entry.st_size,
                       rank_symbol(symbol.name, &symbol.entry), symbol.name);
        else
            g_array_append_val(sizeless, symbol);
    }
    for (guint i = 0; i < binary->overlays->len; i++) {
        const struct overlay *overlay = &g_array_index(binary->overlays, struct overlay, i);
        ranges_add(ranges, overlay->address, overlay->address + overlay->size, G_MAXUINT64,
                   UNKNOWN_OVERLAY);
    }
    ranges_sort(starts);
    for (guint i = 0; i < sizeless->len; i++) {
        const struct code_symbol *symbol = &g_array_index(sizeless, struct code_symbol, i);
        ranges_add(ranges, symbol->start, find_end(binary, symbol, starts),
                   rank_symbol(symbol->name, &symbol->entry), symbol->name);
    }
}

GHashTable *elf_find_thumb_functions(const struct binary *binary)
{
    GHashTable *starts = g_hash_table_new(NULL, NULL);
    int count = binary->machine == EM_ARM ? dwfl_module_getsymtab(binary->module) : 0;

    for (int i = 1; i < count; i++) {
        struct code_symbol symbol = {0};
        if (read_symbol(binary, i, &symbol) && symbol.entry.st_value & 1)
            g_hash_table_add(starts, GSIZE_TO_POINTER(symbol.start & ~(guint64)1));
    }
    return starts;
}

/* What compilers write: a 4-byte start, relative to the field, and then a 4-byte length. */
static bool has_usual_encoding(const guint8 *identity, Elf_Data *frames, const Dwarf_FDE *entry)
{
    Dwarf_CFI_Entry common;
    Dwarf_Off next = 0;

    if (entry->end - entry->start < 8 ||
        dwarf_next_cfi(identity, frames, true, entry->CIE_pointer, &next, &common) != 0 ||
        !dwarf_cfi_cie_p(&common))
        return false;
    gsize size = common.cie.augmentation_data_size;
    return size && strchr(common.cie.augmentation, 'R') &&
           common.cie.augmentation_data[size - 1] == (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

GArray *elf_read_unwind_ranges(const struct binary *binary)
{
    GArray *ranges = ranges_new();
    const guint8 *identity = (const guint8 *)elf_getident(binary->elf, NULL);
    GElf_Shdr header;
    Elf_Data *frames = elf_find_section(binary->elf, ".eh_frame", &header);
    Dwarf_CFI_Entry entry;

    for (Dwarf_Off at = 0;
         frames && dwarf_next_cfi(identity, frames, true, at, &at, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry) || !has_usual_encoding(identity, frames, &entry.fde))
            continue;
        const guint8 *field = entry.fde.start;
        guint64 start = header.sh_addr + (guint64)(field - (const guint8 *)frames->d_buf) +
                        (guint64)(gint32)elf_word_at(binary, field);
        ranges_add(ranges, start, start + elf_word_at(binary, field + 4), 0, NULL);
    }
    ranges_sort(ranges);
    return ranges;
}
