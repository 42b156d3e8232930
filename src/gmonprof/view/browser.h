/* The interactive list of functions that view and top show. */
#ifndef GMONPROF_BROWSER_H
#define GMONPROF_BROWSER_H

#include "view/outline.h"
#include "view/reading.h"

struct browser {
    struct request request;
    const char *const *source_roots;
    int interval_ms; /* between readings of a running program; 0 to read it once */
    int most_readings;

    struct reading reading;
    GHashTable *memory;
    GHashTable *opened;
    GArray *rows;
    guint cursor;
    guint top;
    bool has_moved; /* until then the cursor stays on the first row, whichever that is */
    bool sorts_by_total;
    GString *search;
    bool is_typing;
    char *message;
    GArray *history; /* of struct step_back */
    GPtrArray *owned;
};

/* A change to the filters. */
struct step_back {
    struct load_options before;
    const char *label;
};

/* The first four fields are the caller's to set. It ends as the user asks, or with the program that
 * it follows. `reading` is then the caller's to clear. */
bool browser_run(struct browser *browser, GError **error);

/* For its other files. */

/* Null if there are no rows. */
const struct outline_row *browser_row(const struct browser *browser);
bool browser_read(struct browser *browser, GError **error);
void browser_say(struct browser *browser, const char *format, ...) G_GNUC_PRINTF(2, 3);
void browser_draw(struct browser *browser);
guint browser_page_size(const struct browser *browser);

/* The keys that change the filters or open a page. False for any other. */
bool browser_act(struct browser *browser, gunichar key);

#endif
