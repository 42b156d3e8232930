/* Self and total time, added up by function, module, thread, process or line. */
#ifndef GMONPROF_TOTALS_H
#define GMONPROF_TOTALS_H

#include "model/profile.h"

enum grouping { BY_FUNCTION, BY_MODULE, BY_THREAD, BY_PROCESS, BY_LINE };

struct total {
    const void *subject; /* a function, a module's name, a thread, a process or a location */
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

void totals_sort_by_total(GPtrArray *totals);

#endif
