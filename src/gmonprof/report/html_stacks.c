/* The page's stacks, down to their lines, and the source around those. */
#include "model/totals.h"
#include "report/html_data.h"
#include "report/source.h"

enum { CONTEXT_LINES = 2, MOST_SAMPLED_LINES = 5000, LONGEST_LINE = 200 };

struct numbering numbering_new(void)
{
    return (struct numbering){g_hash_table_new(NULL, NULL), g_ptr_array_new()};
}

void numbering_clear(struct numbering *numbering)
{
    g_hash_table_unref(numbering->numbers);
    g_ptr_array_unref(numbering->items);
}

guint numbering_add(struct numbering *numbering, const void *item)
{
    if (!g_hash_table_contains(numbering->numbers, item)) {
        g_hash_table_insert(numbering->numbers, (gpointer)item,
                            GUINT_TO_POINTER(numbering->items->len));
        g_ptr_array_add(numbering->items, (gpointer)item);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, item));
}

static guint32 *write_nodes(struct json *json, const struct profile *profile,
                            struct numbering *threads, struct numbering *sites)
{
    guint32 *numbers = g_new(guint32, profile->nodes->len);
    g_autofree bool *has_time = g_new0(bool, profile->nodes->len);
    guint32 count = 0;

    for (guint32 i = profile->nodes->len; i-- > 0;) {
        const struct node *node = profile_node(profile, i);
        if ((has_time[i] |= node->weight > 0) && node->parent != NO_NODE)
            has_time[node->parent] = true;
    }
    json_open_array(json, "nodes");
    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        if ((numbers[i] = has_time[i] ? count++ : NO_NODE) == NO_NODE)
            continue;
        if (node->parent == NO_NODE)
            json_real(json, NULL, -1.0 - numbering_add(threads, profile_thread_of(profile, i)));
        else
            json_count(json, NULL, numbers[node->parent]);
        json_count(json, NULL, numbering_add(sites, profile_site_at(profile, node->site)));
        json_count(json, NULL, node->weight);
        json_count(json, NULL, node->samples);
    }
    json_close(json);
    return numbers;
}

static void write_sites(struct json *json, const GPtrArray *sites, struct numbering *files)
{
    json_open_array(json, "sites");
    for (guint i = 0; i < sites->len; i++) {
        const struct site *site = g_ptr_array_index(sites, i);
        json_open_array(json, NULL);
        for (guint k = 0; k < site->location_count; k++) {
            json_count(json, NULL, site->locations[k]->function->id);
            json_count(json, NULL, numbering_add(files, site->locations[k]->file));
            json_count(json, NULL, site->locations[k]->line);
        }
        json_close(json);
    }
    json_close(json);
}

/* `places` are the locations in it whose source is wanted. */
static void write_source(struct json *json, const char *file, const GPtrArray *places,
                         const char *const *roots)
{
    const struct location *first = places ? g_ptr_array_index(places, 0) : NULL;
    g_auto(Source) source = first ? source_read(first->function, file, roots) : (struct source){0};
    g_autofree bool *is_wanted = g_new0(bool, source.length + 1);

    for (guint i = 0; first && i < places->len; i++) {
        guint line = ((const struct location *)g_ptr_array_index(places, i))->line;
        for (guint k = line - MIN(line, CONTEXT_LINES);
             k <= source.length && k <= line + CONTEXT_LINES; k++)
            is_wanted[k] = true;
    }
    json_open_object(json, NULL);
    json_text(json, "heading", source.heading ?: file);
    json_open_object(json, "lines");
    for (guint line = 1; line <= source.length; line++) {
        if (!is_wanted[line])
            continue;
        g_autofree char *number = g_strdup_printf("%u", line);
        g_autofree char *text = source_line(&source, line);
        if (g_utf8_strlen(text, -1) > LONGEST_LINE)
            *g_utf8_offset_to_pointer(text, LONGEST_LINE) = '\0';
        json_text(json, number, text);
    }
    json_close(json);
    json_close(json);
}

static void write_files(struct json *json, const struct profile *profile, const GPtrArray *files,
                        const char *const *roots)
{
    g_autoptr(GPtrArray) lines = roots ? totals_by(profile, BY_LINE) : g_ptr_array_new();
    g_autoptr(GHashTable) by_file =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

    totals_sort_by_total(lines);
    for (guint i = 0; i < MIN(lines->len, MOST_SAMPLED_LINES); i++) {
        const struct location *location = ((const struct total *)lines->pdata[i])->subject;
        if (!g_hash_table_contains(by_file, location->file))
            g_hash_table_insert(by_file, (gpointer)location->file, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_file, location->file), (gpointer)location);
    }
    json_open_array(json, "files");
    for (guint i = 0; i < files->len; i++)
        write_source(json, files->pdata[i], g_hash_table_lookup(by_file, files->pdata[i]), roots);
    json_close(json);
}

guint32 *html_write_stacks(struct json *json, const struct profile *profile,
                           struct numbering *threads, const char *const *roots)
{
    g_auto(Numbering) sites = numbering_new();
    g_auto(Numbering) files = numbering_new();
    guint32 *numbers = write_nodes(json, profile, threads, &sites);

    write_sites(json, sites.items, &files);
    write_files(json, profile, files.items, roots);
    return numbers;
}
