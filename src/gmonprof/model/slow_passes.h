/* The slowest passes through a block, and what each spent that a usual one does not. */
#ifndef GMONPROF_SLOW_PASSES_H
#define GMONPROF_SLOW_PASSES_H

#include "model/excerpt.h"
#include "model/paths.h"

struct cause {
    const struct function *function; /* null for time in which the thread had no sample */
    guint32 path;                    /* through it, to where most of the excess is */
    guint64 spent;
    guint64 usual;
    const struct wait *wait; /* if that was most of it */
};

struct slow_pass {
    struct pass pass;
    const struct process *process;
    guint32 process_index;
    const struct thread *thread; /* null if it has no sample */
    guint64 samples;
    GArray *causes; /* by falling excess */
};

struct slow_passes {
    guint64 count; /* of all passes, like the next */
    guint64 median;
    guint matching;  /* on the timeline, and in the excerpt */
    GArray *slowest; /* of those */
};

/* For the profile's `shown.block`. A `limit` of 0 is none. */
struct slow_passes slow_passes_find(const struct profile *profile, const struct paths *paths,
                                    const struct excerpt *excerpt, guint limit);

#endif
