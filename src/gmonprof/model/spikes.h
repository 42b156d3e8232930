/* Finds where a thread stayed for long in code that is rare in the rest of the run. */
#ifndef GMONPROF_SPIKES_H
#define GMONPROF_SPIKES_H

#include "model/paths.h"

enum { SHORTEST_SPIKE_NS = 20000000 };

/* In the order in which they are listed. */
enum spike_setting {
    SPIKE_AMID_WORK,
    SPIKE_BEFORE_WORK, /* the thread had hardly begun what it usually does */
    SPIKE_AT_START_OR_EXIT,
};

struct spike {
    const struct thread *thread;
    guint32 thread_id;
    guint64 start;
    guint64 end;
    guint64 weight;
    guint64 waiting;
    const struct wait *wait;         /* the longest, or null */
    const struct function *function; /* the outermost that is rare */
    guint32 path;                    /* that has most of the weight */
    double share_elsewhere;
    enum spike_setting setting;
};

/* An array of struct spike: by setting, and then the longest first. */
GArray *spikes_find(const struct profile *profile, const struct paths *paths);

#endif
