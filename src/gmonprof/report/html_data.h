/* The parts of the data that the page holds. page/model.js describes each field. */
#ifndef GMONPROF_HTML_DATA_H
#define GMONPROF_HTML_DATA_H

#include "model/profile.h"
#include "report/json_writer.h"

/* Lists each item once, and numbers it. */
typedef struct numbering {
    GHashTable *numbers;
    GPtrArray *items;
} Numbering;

struct numbering numbering_new(void);
void numbering_clear(struct numbering *numbering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Numbering, numbering_clear)
guint numbering_add(struct numbering *numbering, const void *item);

/* Returns the number that each node has there, or NO_NODE; to g_free. With null `roots`, the source
 * is left out. */
guint32 *html_write_stacks(struct json *json, const struct profile *profile,
                           struct numbering *threads, const char *const *roots);

void html_write_timeline(struct json *json, const struct profile *profile,
                         const guint32 *node_numbers, struct numbering *threads);

#endif
