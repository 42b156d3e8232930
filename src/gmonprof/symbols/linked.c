#include "symbols/linked.h"

#include "symbols/elf_tables.h"

/* BOLT numbers the local functions of each name in the order of their addresses. */
static void number_locals(const GArray *ranges)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < ranges->len; i++) {
        struct linked_function *function = (void *)g_array_index(ranges, struct range, i).value;
        if (!function->local_number)
            continue;
        function->local_number += GPOINTER_TO_UINT(g_hash_table_lookup(counts, function->symbol));
        g_hash_table_insert(counts, (gpointer)function->symbol,
                            GUINT_TO_POINTER(function->local_number));
    }
}

static GArray *read_functions(Elf *elf)
{
    GArray *ranges = ranges_new();
    GElf_Shdr table;
    Elf_Data *data = elf_find_section(elf, ".symtab", &table);
    GElf_Sym entry;

    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        const struct linked_function function = {elf_strptr(elf, table.sh_link, entry.st_name),
                                                 entry.st_value,
                                                 GELF_ST_BIND(entry.st_info) == STB_LOCAL};
        if (function.symbol && entry.st_size && GELF_ST_TYPE(entry.st_info) == STT_FUNC)
            ranges_add(ranges, entry.st_value, entry.st_value + entry.st_size, 0,
                       g_memdup2(&function, sizeof function));
    }
    ranges_sort(ranges);
    number_locals(ranges);
    return ranges;
}

struct linked_function linked_find(struct binary *binary, guint64 address)
{
    if (!binary->linked)
        binary->linked = read_functions(binary->elf);
    const struct range *range = ranges_find(binary->linked, address);
    return range ? *(const struct linked_function *)range->value : (struct linked_function){0};
}
