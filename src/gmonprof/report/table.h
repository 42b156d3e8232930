/* Prints rows in aligned columns that fit the terminal. */
#ifndef GMONPROF_TABLE_H
#define GMONPROF_TABLE_H

#include "model/summary.h"

#include <stdio.h>

/* STYLE_FUNCTION is plain, for a name that may lose its template arguments and parameters to fit.
 */
enum style {
    STYLE_PLAIN,
    STYLE_FUNCTION,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW
};

struct screen {
    FILE *out;
    guint width; /* 0 for no limit */
    guint height;
    bool has_colour;
};

/* Width and colour are for terminals only. NO_COLOR and COLUMNS are obeyed. */
struct screen screen_of(FILE *out);

/* Folds the line at spaces if it is too wide. */
void screen_line(const struct screen *screen, enum style style, const char *text);

/* The sentences that head a report, and an empty line. */
void screen_summary(const struct screen *screen, const struct summary *summary);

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
void table_add_share(struct table *table, const struct summary *summary, guint64 weight);
void table_add_margin(struct table *table, const struct summary *summary, guint64 weight);
void table_add_weight(struct table *table, const struct summary *summary, guint64 weight);
void table_add_time(struct table *table, double nanoseconds);
void table_add_count(struct table *table, guint64 count);

/* Frees it too. */
void table_print(struct table *table, const struct screen *screen);

#endif
