#include "symbols/elf_tables.h"

#include <string.h>

Elf_Data *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names = 0;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
            return elf_rawdata(section, NULL);
    return NULL;
}

guint32 elf_word_at(const struct binary *binary, const void *bytes)
{
    guint32 word;

    memcpy(&word, bytes, sizeof word);
    return binary->big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

/* The innermost symbol wins. Of aliases, the one that people write does: malloc, not __libc_malloc.
 */
static guint64 rank_symbol(const char *name, const GElf_Sym *symbol, guint64 size)
{
    guint64 flaws = MIN(strspn(name, "_"), 7) << 10 |
                    (guint64)(GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 9 |
                    MIN(strcspn(name, "@"), 511);

    return ~(MIN(size, G_MAXUINT32) << 16 | flaws);
}

static bool is_code(const GElf_Sym *symbol, GElf_Word section)
{
    int type = GELF_ST_TYPE(symbol->st_info);

    return section != SHN_UNDEF && section != (GElf_Word)-1 &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && symbol->st_size));
}

void elf_add_symbols(struct binary *binary, GArray *ranges)
{
    GElf_Ehdr header = {0};

    gelf_getehdr(binary->elf, &header);
    for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name =
            dwfl_module_getsym_info(binary->module, i, &symbol, &start, &section, NULL, NULL);

        if (!name || !name[0] || !is_code(&symbol, section))
            continue;
        if (header.e_machine == EM_ARM)
            start &= ~(GElf_Addr)1; /* the Thumb bit */
        /* Assembly often has no size, but its unwind table may give one. */
        const struct range *unwound =
            symbol.st_size ? NULL : binary_find_unwind_range(binary, start);
        guint64 size = symbol.st_size
                           ?: unwound && unwound->start == start ? unwound->end - start
                                                                 : 1;
        ranges_add(ranges, start, start + size, rank_symbol(name, &symbol, size), name);
    }
}

/* Compilers give each entry a 4-byte start, relative to the field, and then a 4-byte length. An
 * entry in another encoding has no match in the linker's index, and is left out. */
GArray *elf_read_unwind_ranges(const struct binary *binary)
{
    enum { INDEX_HEADER_SIZE = 12, INDEX_ENTRY_SIZE = 8, START_FIELD = 8, LENGTH_FIELD = 12 };
    GArray *ranges = ranges_new();
    GElf_Shdr index_header;
    GElf_Shdr frames_header;
    const Elf_Data *index = elf_find_section(binary->elf, ".eh_frame_hdr", &index_header);
    const Elf_Data *frames = elf_find_section(binary->elf, ".eh_frame", &frames_header);

    for (gsize at = INDEX_HEADER_SIZE; index && frames && at + INDEX_ENTRY_SIZE <= index->d_size;
         at += INDEX_ENTRY_SIZE) {
        const guint8 *row = (const guint8 *)index->d_buf + at;
        guint64 start = index_header.sh_addr + (guint64)(gint32)elf_word_at(binary, row);
        guint64 entry = index_header.sh_addr + (guint64)(gint32)elf_word_at(binary, row + 4);
        guint64 offset = entry - frames_header.sh_addr;

        if (offset >= frames->d_size || frames->d_size - offset < LENGTH_FIELD + 4)
            continue;
        const guint8 *bytes = (const guint8 *)frames->d_buf + offset;
        guint32 stored = elf_word_at(binary, bytes + START_FIELD);
        if (entry + START_FIELD + (guint64)(gint32)stored == start)
            ranges_add(ranges, start, start + elf_word_at(binary, bytes + LENGTH_FIELD), 0, NULL);
    }
    ranges_sort(ranges);
    return ranges;
}
