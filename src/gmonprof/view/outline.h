/* The rows of the browser: functions, and under those that are open, their callers or callees. */
#ifndef GMONPROF_OUTLINE_H
#define GMONPROF_OUTLINE_H

#include "model/profile.h"

enum direction { TO_NOWHERE, TO_CALLERS, TO_CALLEES };

struct outline_row {
    const struct function *function;
    guint64 key; /* the same in every reading of the profile */
    guint64 self;
    guint64 total;
    guint depth;
    guint indent;             /* a chain with no fork is not indented further */
    enum direction direction; /* that led to it, or in which it is open */
    bool is_open;
    bool can_open;
};

/* An array of struct outline_row. `totals` are by function. `opened` has the direction of each open
 * row, by its key. A row that is the only one under its parent opens with that. */
GArray *outline_of(const struct profile *profile, const GPtrArray *totals, GHashTable *opened);

#endif
