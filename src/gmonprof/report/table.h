/* Prints rows in aligned columns that fit the terminal. */
#ifndef GMONPROF_TABLE_H
#define GMONPROF_TABLE_H

#include "report/screen.h"

struct table {
    GPtrArray *columns;
    GArray *cells;
    GStringChunk *texts;
};

/* A title that starts with '<' makes a text column, which is aligned left and may be shortened. A
 * null title is left out. */
struct table *table_new(const char *const *titles, gsize count);
#define TABLE_NEW(...)                                                                             \
    table_new((const char *const[]){__VA_ARGS__},                                                  \
              sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

/* Cells fill each row from left to right. */
void table_add(struct table *table, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* `function` is null if the name stands for all that have it. The indent is in ASCII. */
void table_add_name(struct table *table, const char *indent, const char *name,
                    const struct function *function);
static inline void table_add_function(struct table *table, const struct function *function)
{
    table_add_name(table, "", function->name, function);
}
void table_add_share(struct table *table, const struct summary *summary, guint64 weight);
void table_add_margin(struct table *table, const struct summary *summary, guint64 weight);
/* Two cells, a share and its margin, for a weight that depends on stacks but for `self` of it. */
void table_add_total(struct table *table, const struct summary *summary, guint64 total,
                     guint64 self);
void table_add_weight(struct table *table, const struct summary *summary, guint64 weight);
void table_add_time(struct table *table, double nanoseconds);
void table_add_count(struct table *table, guint64 count);

/* Frees it too. */
void table_print(struct table *table, const struct screen *screen);

#endif
