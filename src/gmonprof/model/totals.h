/* Self and total time, added up by function, module, thread, process, line or address. */
#ifndef GMONPROF_TOTALS_H
#define GMONPROF_TOTALS_H

#include "model/profile.h"

enum grouping { BY_FUNCTION, BY_MODULE, BY_THREAD, BY_PROCESS, BY_LINE, BY_SITE };

struct total {
    const void
        *subject; /* a function, a module's name, a thread, a process, a location or a site */
    const char *name;
    guint64 self;
    guint64 total;        /* a recursive stack counts once */
    guint64 self_waiting; /* parts of those two */
    guint64 total_waiting;
    guint64 samples;
    guint open_frames;
};

/* An array of struct total, by falling self time. */
GPtrArray *totals_by(const struct profile *profile, enum grouping grouping);

/* By function, as if the system's frames were hidden. Time with no other caller is left out. */
GPtrArray *totals_of_own_code(const struct profile *profile, const bool *is_system);

void totals_sort_by_total(GPtrArray *totals);

#endif
