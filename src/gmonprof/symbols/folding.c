/* Nothing in a file says which symbols were folded. The aliases that people write are mostly weak,
 * reserved or versioned, and those of a constructor demangle alike. */
#include "symbols/folding.h"

#include "symbols/demangle.h"

#include <string.h>

enum { MOST_LISTED = 6 };

bool folding_is_candidate(const char *name, const GElf_Sym *entry, bool has_versions)
{
    int binding = GELF_ST_BIND(entry->st_info);

    return GELF_ST_TYPE(entry->st_info) == STT_FUNC &&
           (symbol_is_mangled(name) ||
            (name[0] != '_' && binding != STB_WEAK && (binding == STB_LOCAL || !has_versions)));
}

static int by_name(gconstpointer first, gconstpointer second, gpointer unused)
{
    (void)unused;
    return strcmp(first, second);
}

static gboolean add_to_list(gpointer name, gpointer symbol, gpointer list)
{
    (void)name;
    g_ptr_array_add(list, symbol);
    return ((GPtrArray *)list)->len == MOST_LISTED;
}

static const char *list_twins(const struct binary *binary, const struct range *first,
                              const struct range *end, guint64 code_end)
{
    g_autoptr(GTree) twins = g_tree_new_full(by_name, NULL, g_free, g_free);
    g_autoptr(GPtrArray) list = g_ptr_array_new();

    for (const struct range *range = first; range < end; range++) {
        if (range->end == code_end && g_str_has_prefix(range->value, "__"))
            return NULL; /* a library's inner name, of which the others are aliases */
        if (range->end != code_end || !g_hash_table_contains(binary->foldable, range->value))
            continue;
        char *symbol = symbol_fold(range->value);
        g_tree_insert(twins, symbol_demangle(symbol, true), symbol);
    }
    if (g_tree_nnodes(twins) < 2)
        return NULL;
    g_autofree char *rest = g_strdup_printf("%d more", g_tree_nnodes(twins) - MOST_LISTED);
    g_tree_foreach(twins, add_to_list, list);
    if (g_tree_nnodes(twins) > MOST_LISTED)
        g_ptr_array_add(list, rest);
    g_ptr_array_add(list, NULL);
    g_autofree char *joined = g_strjoinv(FOLDED_SEPARATOR, (char **)list->pdata);
    return g_intern_string(joined);
}

const char *folding_find(const struct binary *binary, const struct range *symbol)
{
    const struct range *all = (const void *)binary->symbols->data;
    const struct range *first = symbol;
    const struct range *end = symbol + 1;
    gpointer list = NULL;

    if (g_hash_table_lookup_extended(binary->folded, symbol, NULL, &list))
        return list;
    while (first > all && first[-1].start == symbol->start)
        first--;
    while (end < all + binary->symbols->len && end->start == symbol->start)
        end++;
    list = end - first > 1 ? (gpointer)list_twins(binary, first, end, symbol->end) : NULL;
    g_hash_table_insert(binary->folded, (gpointer)symbol, list);
    return list;
}
