/* One page that holds its own data, style and scripts, which are in page/. */
#include "model/changes.h"
#include "model/timings.h"
#include "report/reports.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" PAGE_DIRECTORY "/" file "\"\n"           \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_model, "model.js");
EMBED(page_flame, "flame.js");
EMBED(page_table, "table.js");
EMBED(page_main, "main.js");

/* Lists each subject once, and numbers it. */
struct list {
    GHashTable *numbers;
    GPtrArray *items;
};

static guint number_of(struct list *list, const void *item)
{
    if (!g_hash_table_contains(list->numbers, item)) {
        g_hash_table_insert(list->numbers, (gpointer)item, GUINT_TO_POINTER(list->items->len));
        g_ptr_array_add(list->items, (gpointer)item);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(list->numbers, item));
}

/* Three numbers a node: its parent, its function, and its self time. The parent of an outermost
 * frame is negative: minus one, less its thread's number. */
static void print_nodes(const struct profile *profile, struct list *threads, FILE *out)
{
    g_autoptr(Tree) tree = tree_of(profile, TREE_BY_THREAD, 0);
    g_autofree gint64 *numbers = g_new(gint64, tree->branches->len);
    gint64 count = 0;

    for (guint i = 1; i < tree->branches->len; i++) {
        const struct branch *branch = g_ptr_array_index(tree->branches, i);
        if (branch->depth == 1) {
            numbers[i] = -1 - (gint64)number_of(threads, branch->subject);
            continue;
        }
        fprintf(out, "%s%" G_GINT64_FORMAT ",%u,%" G_GUINT64_FORMAT, count ? "," : "",
                numbers[branch->parent->index], ((const struct function *)branch->subject)->id,
                branch->self);
        numbers[i] = count++;
    }
}

static void print_functions(const struct profile *profile, const struct profile *other, FILE *out)
{
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        fputs(i ? ",[" : "[", out);
        json_print_text(function->name, out);
        fputc(',', out);
        json_print_text(module_name_of(function), out);
        fprintf(out, ",%" G_GUINT64_FORMAT, function->calls);
        const char *group = other ? changes_match_name(function, other) : function->name;
        if (group != function->name) {
            fputc(',', out);
            json_print_text(group, out);
        }
        fputc(']', out);
    }
}

static void print_timings(const GArray *joined, FILE *out)
{
    for (guint i = 0; i < joined->len; i++) {
        const struct timing *timing = &g_array_index(joined, struct timing, i);
        g_autofree char *place = report_timing_place(timing);
        fprintf(out,
                "%s{\"function\":%u,\"kind\":\"%s\",\"calls\":%" G_GUINT64_FORMAT
                ",\"self\":%" G_GUINT64_FORMAT ",\"total\":%" G_GUINT64_FORMAT
                ",\"longest\":%" G_GUINT64_FORMAT ",\"place\":",
                i ? "," : "", timing_function(timing)->id, timing_kind_name(timing), timing->calls,
                timing->self, timing->total, timing->longest);
        json_print_text(place, out);
        fputc('}', out);
    }
}

/* `other` is the profile that it is compared with, or null. */
static void print_profile(const struct profile *profile, const struct profile *other, FILE *out)
{
    const struct summary summary = summary_of(profile);
    g_auto(GStrv) sentences = summary_describe(&summary);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    struct list threads = {numbers, items};
    g_autoptr(GArray) timings = timings_joined(profile);
    g_autofree char *caution = timings_caution(timings);

    fprintf(out, "{\"samples\":%.0f,\"isExact\":%d,\"countsInstructions\":%d,\"summary\":[",
            summary.effective_samples, summary.is_exact, summary.counts_instructions);
    for (guint i = 0, count = g_strv_length(sentences); i < count + profile->warnings->len; i++) {
        fputs(i ? "," : "", out);
        json_print_text(i < count ? sentences[i] : g_ptr_array_index(profile->warnings, i - count),
                        out);
    }
    if (caution) {
        fputc(',', out);
        json_print_text(caution, out);
    }
    fputs("],\"functions\":[", out);
    print_functions(profile, other, out);
    fputs("],\"timings\":[", out);
    print_timings(timings, out);
    fputs("],\"nodes\":[", out);
    print_nodes(profile, &threads, out);
    fputs("],\"threads\":[", out);
    for (guint i = 0; i < items->len; i++) {
        const struct thread *thread = g_ptr_array_index(items, i);
        g_autofree char *label = summary.processes > 1 ? g_strdup_printf("%s, in %s", thread->label,
                                                                         thread->process->label)
                                                       : NULL;
        fputs(i ? "," : "", out);
        json_print_text(label ?: thread->label, out);
    }
    fputs("]}", out);
}

void report_html(const struct profile *profile, const struct profile *base, FILE *out)
{
    fprintf(out,
            "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">{\"profile\":",
            page_markup, page_style);
    print_profile(profile, base, out);
    if (base) {
        fputs(",\"base\":", out);
        print_profile(base, profile, out);
    }
    fprintf(out, "}</script>\n<script>\n\"use strict\";\n%s%s%s%s</script>\n", page_model,
            page_flame, page_table, page_main);
}
