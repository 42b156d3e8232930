/* A stub is named after the relocation of the GOT slot that it jumps through. */
#include "symbols/elf_tables.h"

#include <string.h>

enum { USUAL_STUB_SIZE = 16 };

static void add_relocations(const struct binary *binary, Elf_Scn *section, const GElf_Shdr *header,
                            const GArray *symbols, GHashTable *names)
{
    Elf_Scn *table = elf_getscn(binary->elf, header->sh_link);
    Elf_Data *entries = elf_getdata(section, NULL);
    Elf_Data *imports = elf_getdata(table, NULL);
    GElf_Shdr table_header = {0};
    GElf_Rela relocation;

    gelf_getshdr(table, &table_header);
    for (int i = 0; gelf_getrela(entries, i, &relocation); i++) {
        guint64 type = GELF_R_TYPE(relocation.r_info);
        const char *name = NULL;
        GElf_Sym symbol;

        if (GELF_R_SYM(relocation.r_info) &&
            gelf_getsym(imports, (int)GELF_R_SYM(relocation.r_info), &symbol)) {
            name = elf_strptr(binary->elf, table_header.sh_link, symbol.st_name);
        } else if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
            const struct range *resolver = ranges_find(symbols, (guint64)relocation.r_addend);
            name = resolver ? resolver->value : NULL;
        }
        if (name)
            g_hash_table_insert(names, GSIZE_TO_POINTER(relocation.r_offset), (gpointer)name);
    }
}

static guint64 x86_64_slot(const struct binary *binary, const guint8 *code, gsize size,
                           guint64 address)
{
    enum { JUMP_SIZE = 6 };
    const guint8 *jump = memmem(code, size, "\xff\x25", 2);
    gsize end = jump ? (gsize)(jump - code) + JUMP_SIZE : G_MAXSIZE;

    return end <= size ? address + end + (guint64)(gint32)elf_word_at(binary, jump + 2) : 0;
}

/* adrp x16, page; ldr x17, [x16, #offset] */
static guint64 aarch64_slot(const struct binary *binary, const guint8 *code, gsize size,
                            guint64 address)
{
    for (gsize at = 0; at + 8 <= size; at += 4) {
        guint32 adrp = elf_word_at(binary, code + at);
        guint32 load = elf_word_at(binary, code + at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010)
            continue;
        gint64 pages = (gint32)(((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3)) << 11) / (1 << 11);
        return ((address + at) & ~G_GUINT64_CONSTANT(0xfff)) + (guint64)pages * 4096 +
               (guint64)(load >> 10 & 0xfff) * 8;
    }
    return 0;
}

static void add_section(const struct binary *binary, const char *section, GHashTable *names,
                        GArray *ranges)
{
    GElf_Ehdr file = {0};
    GElf_Shdr header;
    const Elf_Data *code = elf_find_section(binary->elf, section, &header);

    if (!code || !gelf_getehdr(binary->elf, &file))
        return;
    gsize size = header.sh_entsize >= 8 ? header.sh_entsize : USUAL_STUB_SIZE;
    ranges_add(ranges, header.sh_addr, header.sh_addr + code->d_size, 0, "[plt]");
    for (gsize at = 0; size <= code->d_size - at; at += size) {
        const guint8 *stub = (const guint8 *)code->d_buf + at;
        guint64 address = header.sh_addr + at;
        guint64 slot = file.e_machine == EM_X86_64    ? x86_64_slot(binary, stub, size, address)
                       : file.e_machine == EM_AARCH64 ? aarch64_slot(binary, stub, size, address)
                                                      : 0;
        const char *name = g_hash_table_lookup(names, GSIZE_TO_POINTER(slot));
        if (name) {
            g_autofree char *label = g_strdup_printf("%.*s@plt", (int)strcspn(name, "@"), name);
            ranges_add(ranges, address, address + size, G_MAXUINT64, g_intern_string(label));
        }
    }
}

void elf_add_stubs(struct binary *binary, GArray *ranges)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    GElf_Shdr header;

    ranges_sort(ranges);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            header.sh_flags & SHF_ALLOC)
            add_relocations(binary, section, &header, ranges, names);
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
        add_section(binary, sections[i], names, ranges);
}
