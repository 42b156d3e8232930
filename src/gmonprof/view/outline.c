#include "view/outline.h"

#include "hash.h"
#include "model/paths.h"
#include "model/totals.h"

#include <string.h>

struct place {
    guint64 self;
    guint64 total;
    guint32 first_child;
    guint32 next_sibling;
};

/* The part of a row's time that is on one path. */
struct part {
    guint32 path;
    guint64 self;
    guint64 total;
};

struct pending {
    struct outline_row row;
    GArray *parts;
};

struct grower {
    struct paths *paths;
    struct place *places; /* by path */
    GHashTable *opened;
};

static void weigh_paths(struct grower *grower, const struct profile *profile)
{
    grower->paths = paths_of(profile);
    struct place *places = grower->places = g_new0(struct place, grower->paths->all->len);

    for (guint32 i = 0; i < profile->nodes->len; i++)
        places[grower->paths->of_node[i]].self += profile_node(profile, i)->weight;
    for (guint32 i = grower->paths->all->len; i-- > 1;) {
        struct place *parent = &places[paths_at(grower->paths, i)->parent];
        if (!(places[i].total += places[i].self))
            continue;
        parent->total += places[i].total;
        places[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
}

/* A recursive stack counts once: from its innermost call for callers, and its outermost for
 * callees. */
static GArray *find_calls(const struct grower *grower, const struct function *function,
                          enum direction direction)
{
    GArray *parts = g_array_new(false, false, sizeof(struct part));
    g_autofree guint32 *enclosing = g_new0(guint32, grower->paths->all->len); /* a part, from 1 */

    for (guint32 i = 1; i < grower->paths->all->len; i++) {
        const struct place *place = &grower->places[i];
        guint32 outer = enclosing[i] = enclosing[paths_at(grower->paths, i)->parent];

        if (paths_at(grower->paths, i)->function != function || (outer && direction == TO_CALLEES))
            continue;
        if (outer)
            g_array_index(parts, struct part, outer - 1).total -= place->total;
        enclosing[i] =
            g_array_append_val(parts, ((struct part){i, place->self, place->total}))->len;
    }
    return parts;
}

static guint64 key_of(guint64 above, const struct function *function)
{
    const char *const texts[] = {function->name, module_name_of(function), function->file ?: ""};

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        above = gmon_hash(above + 1, texts[i], strlen(texts[i]));
    return above;
}

static void add_part(const struct grower *grower, GHashTable *by_function, GArray *children,
                     struct part part)
{
    const struct function *function = paths_at(grower->paths, part.path)->function;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(by_function, function));

    if (!function || !part.total)
        return;
    if (!number) {
        const struct pending child = {{.function = function},
                                      g_array_new(false, false, sizeof part)};
        number = g_array_append_val(children, child)->len;
        g_hash_table_insert(by_function, (gpointer)function, GUINT_TO_POINTER(number));
    }
    struct pending *child = &g_array_index(children, struct pending, number - 1);
    g_array_append_val(child->parts, part);
    child->row.self += part.self;
    child->row.total += part.total;
    child->row.can_open |= grower->places[part.path].first_child != 0;
}

static int lightest_first(gconstpointer first, gconstpointer second)
{
    return ORDER(((const struct pending *)first)->row.total,
                 ((const struct pending *)second)->row.total);
}

static GArray *find_children(const struct grower *grower, const struct pending *parent)
{
    GArray *children = g_array_new(false, false, sizeof(struct pending));
    g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL);
    bool goes_up = parent->row.direction == TO_CALLERS;

    for (guint i = 0; i < parent->parts->len; i++) {
        struct part part = g_array_index(parent->parts, struct part, i);
        for (guint32 callee = grower->places[part.path].first_child; !goes_up && callee;
             callee = grower->places[callee].next_sibling)
            add_part(
                grower, by_function, children,
                (struct part){callee, grower->places[callee].self, grower->places[callee].total});
        part.path = paths_at(grower->paths, part.path)->parent;
        if (goes_up)
            add_part(grower, by_function, children, part);
    }
    g_array_sort(children, lightest_first);
    return children;
}

static bool has_callers(const struct grower *grower, const GArray *parts)
{
    for (guint i = 0; i < parts->len; i++)
        if (paths_at(grower->paths, g_array_index(parts, struct part, i).path)->depth > 1)
            return true;
    return false;
}

static void push_children(const struct grower *grower, const struct pending *parent, GArray *stack)
{
    g_autoptr(GArray) children = find_children(grower, parent);

    for (guint i = 0; i < children->len; i++) {
        struct pending child = g_array_index(children, struct pending, i);
        struct outline_row *row = &child.row;
        gpointer choice = NULL;

        row->direction = parent->row.direction;
        row->key = key_of(parent->row.key + row->direction, row->function);
        row->depth = parent->row.depth + 1;
        row->indent = parent->row.indent + (children->len > 1 || row->depth == 1);
        if (row->direction == TO_CALLERS)
            row->can_open = has_callers(grower, child.parts);
        bool is_chosen =
            g_hash_table_lookup_extended(grower->opened, GSIZE_TO_POINTER(row->key), NULL, &choice);
        row->is_open = row->can_open && (is_chosen ? choice != NULL : children->len == 1);
        g_array_append_val(stack, child);
    }
}

static void add_open_row(const struct grower *grower, struct outline_row top, GArray *rows)
{
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct pending));

    g_array_append_val(stack,
                       ((struct pending){top, find_calls(grower, top.function, top.direction)}));
    while (stack->len) {
        const struct pending next = g_array_index(stack, struct pending, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        g_array_append_val(rows, next.row);
        if (next.row.is_open)
            push_children(grower, &next, stack);
        g_array_unref(next.parts);
    }
}

GArray *outline_of(const struct profile *profile, const GPtrArray *totals, GHashTable *opened)
{
    GArray *rows = g_array_new(false, false, sizeof(struct outline_row));
    struct grower grower = {.opened = opened};

    for (guint i = 0; i < totals->len; i++) {
        const struct total *total = g_ptr_array_index(totals, i);
        struct outline_row row = {total->subject, key_of(0, total->subject), total->self,
                                  total->total, .can_open = true};

        row.direction = GPOINTER_TO_UINT(g_hash_table_lookup(opened, GSIZE_TO_POINTER(row.key)));
        row.is_open = row.direction != TO_NOWHERE;
        if (row.is_open && !grower.paths)
            weigh_paths(&grower, profile);
        if (row.is_open)
            add_open_row(&grower, row, rows);
        else
            g_array_append_val(rows, row);
    }
    g_clear_pointer(&grower.paths, paths_free);
    g_free(grower.places);
    return rows;
}
