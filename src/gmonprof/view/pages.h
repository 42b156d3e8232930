/* Shows what a report prints, on the whole terminal, until the user leaves it. */
#ifndef GMONPROF_PAGES_H
#define GMONPROF_PAGES_H

#include "report/reports.h"

/* It is called again when the terminal's size changes. */
typedef bool (*page_printer)(const struct report *report, const void *subject, GError **error);

bool pages_read(const struct profile *profile, page_printer print, const void *subject,
                GError **error);

struct pick {
    guint first;
    guint last;
    bool is_made;
};

/* Lets the user pick one of the rows of a table, or with `takes_several` a run of them. */
struct pick pages_pick(const struct profile *profile, page_printer print, const void *subject,
                       guint rows, bool takes_several);

#endif
