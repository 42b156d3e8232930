/* A stub is named after the relocation of the GOT slot that it jumps through. */
#include "symbols/elf_tables.h"

#include <string.h>

/* Linkers differ in the size of a stub and of the table's head, and few state either. So each is
 * found from its jump. */
struct stub {
    guint64 slot; /* 0 if there is no such jump */
    gsize start;
    gsize end;
};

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

/* jmp *slot(%rip). It is 8 or 9 bytes past a multiple of 16 only in a stub of 8 bytes. */
static struct stub read_x86_64(const struct binary *binary, const Elf_Data *code, gsize at,
                               guint64 base)
{
    enum { JUMP_SIZE = 6, STUB_SIZE = 16, SHORT_STUB_SIZE = 8 };
    const guint8 *jump = (const guint8 *)code->d_buf + at;

    if (code->d_size - at < JUMP_SIZE || jump[0] != 0xff || jump[1] != 0x25)
        return (struct stub){0};
    gsize size = at % STUB_SIZE / 2 == SHORT_STUB_SIZE / 2 ? SHORT_STUB_SIZE : STUB_SIZE;
    return (struct stub){base + at + JUMP_SIZE + (guint64)(gint32)elf_word_at(binary, jump + 2),
                         at / size * size, at / size * size + size};
}

static guint32 aarch64_instruction(const Elf_Data *code, gsize at)
{
    return at < code->d_size && code->d_size - at >= 4
               ? (guint32)elf_number((const guint8 *)code->d_buf + at, 4, false)
               : 0;
}

/* [bti c;] adrp x16, page; ldr x17, [x16, #offset]; add x16, x16, #offset; [autia1716;] br x17 */
static struct stub read_aarch64(const Elf_Data *code, gsize at, guint64 base)
{
    const guint32 bti_c = 0xd503245f, autia1716 = 0xd503219f;
    guint32 adrp = at % 4 ? 0 : aarch64_instruction(code, at);
    guint32 load = aarch64_instruction(code, at + 4);

    if ((adrp & 0x9f00001f) != 0x90000010)
        return (struct stub){0};
    gint64 pages = (gint32)(((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3)) << 11) / (1 << 11);
    return (struct stub){((base + at) & ~G_GUINT64_CONSTANT(0xfff)) + (guint64)pages * 4096 +
                             (guint64)(load >> 10 & 0xfff) * 8,
                         aarch64_instruction(code, at - 4) == bti_c ? at - 4 : at,
                         at + (aarch64_instruction(code, at + 12) == autia1716 ? 20 : 16)};
}

static void add_section(const struct binary *binary, const char *section, GHashTable *names,
                        GArray *ranges)
{
    GElf_Shdr header;
    const Elf_Data *code = elf_find_section(binary->elf, section, &header);
    guint first = ranges->len + 1;

    if (!code || !code->d_buf)
        return;
    guint64 base = header.sh_addr;
    ranges_add(ranges, base, base + code->d_size, 0, "[plt]");
    for (gsize at = 0; at < code->d_size; at++) {
        struct stub stub = binary->machine == EM_X86_64    ? read_x86_64(binary, code, at, base)
                           : binary->machine == EM_AARCH64 ? read_aarch64(code, at, base)
                                                           : (struct stub){0};
        const char *name = g_hash_table_lookup(names, GSIZE_TO_POINTER(stub.slot));
        if (!name)
            continue;
        if (ranges->len > first) {
            struct range *before = &g_array_index(ranges, struct range, ranges->len - 1);
            before->end = MIN(before->end, base + stub.start);
        }
        g_autofree char *label = g_strdup_printf("%.*s@plt", (int)strcspn(name, "@"), name);
        ranges_add(ranges, base + stub.start, base + MIN(stub.end, code->d_size), G_MAXUINT64,
                   g_intern_string(label));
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
