/* Bursts go out in the pre-aggregated form that perf2bolt reads. That has no row for a plain
 * sample, so those go out in the form that perf2bolt would write. */
#include "export/exports.h"
#include "export/feedback.h"
#include "model/text.h"
#include "symbols/elf_tables.h"

struct function_symbol {
    GElf_Sym entry;
    const char *name;
};

static void print_pairs(const GArray *tallies, const char *mark, const char *ending, FILE *out)
{
    for (guint i = 0; i < tallies->len; i++) {
        const struct gmon_tally *tally = &g_array_index(tallies, struct gmon_tally, i);
        fprintf(out, "%s %" G_GINT64_MODIFIER "x %" G_GINT64_MODIFIER "x %" G_GUINT64_FORMAT "%s\n",
                mark, tally->from, tally->to, tally->amount, ending);
    }
}

static int by_address(gconstpointer first, gconstpointer second)
{
    GElf_Addr a = ((const struct function_symbol *)first)->entry.st_value;
    GElf_Addr b = ((const struct function_symbol *)second)->entry.st_value;

    return ORDER(a, b);
}

static GArray *read_functions(Elf *elf)
{
    GArray *symbols = g_array_new(false, false, sizeof(struct function_symbol));
    GElf_Shdr table;
    Elf_Data *data = elf_find_section(elf, ".symtab", &table);
    struct function_symbol symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol.entry); i++) {
        symbol.name = elf_strptr(elf, table.sh_link, symbol.entry.st_name);
        if (symbol.name && GELF_ST_TYPE(symbol.entry.st_info) == STT_FUNC)
            g_array_append_val(symbols, symbol);
    }
    g_array_sort(symbols, by_address);
    return symbols;
}

/* BOLT numbers the local functions of each name in the order of their addresses. */
static GArray *name_functions(const GArray *symbols, struct profile *profile)
{
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *ranges = ranges_new();

    for (guint i = 0; i < symbols->len; i++) {
        const struct function_symbol *symbol = &g_array_index(symbols, struct function_symbol, i);
        g_autofree char *safe = text_make_safe(symbol->name);
        g_autoptr(GString) name = g_string_new(safe);
        g_string_replace(name, "\\", "\\\\", 0);
        g_string_replace(name, " ", "\\ ", 0);
        if (GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL) {
            guint number = GPOINTER_TO_UINT(g_hash_table_lookup(locals, symbol->name)) + 1;
            g_hash_table_insert(locals, (gpointer)symbol->name, GUINT_TO_POINTER(number));
            g_string_append_printf(name, "/%u", number);
        }
        ranges_add(ranges, symbol->entry.st_value, symbol->entry.st_value + symbol->entry.st_size,
                   0, profile_keep(profile, name->str));
    }
    ranges_sort(ranges);
    return ranges;
}

static bool print_samples(struct profile *profile, const struct feedback *feedback, FILE *out,
                          GError **error)
{
    g_autoptr(GArray) symbols = read_functions(feedback->binary->elf);
    g_autoptr(GArray) functions = name_functions(symbols, profile);

    if (!symbols->len)
        return FAIL(error, "%s is stripped, and BOLT needs its symbols", feedback->binary->path);
    fputs("no_lbr\n", out);
    for (guint i = 0; i < feedback->addresses->len; i++) {
        const struct gmon_tally *tally = &g_array_index(feedback->addresses, struct gmon_tally, i);
        const struct range *function = ranges_find(functions, tally->to);
        if (function)
            fprintf(out, "1 %s %" G_GINT64_MODIFIER "x %" G_GUINT64_FORMAT "\n",
                    (const char *)function->value, tally->to - function->start, tally->amount);
    }
    profile_warn(profile, "these samples have no branches, so skip perf2bolt and give the file "
                          "to llvm-bolt -data, with -lite=0 before BOLT 16");
    return true;
}

bool export_bolt(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(Feedback) feedback = feedback_collect(profile, error);

    if (!feedback)
        return false;
    if (!feedback->ranges->len)
        return print_samples(profile, feedback, out, error);
    print_pairs(feedback->branches, "B", " 0", out); /* none was mispredicted */
    print_pairs(feedback->ranges, "F", "", out);
    return true;
}
