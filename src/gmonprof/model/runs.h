/* Sorts a profile's processes into runs, so that repeats of a command can be averaged. */
#ifndef GMONPROF_RUNS_H
#define GMONPROF_RUNS_H

#include "model/profile.h"

struct run {
    const struct process *first; /* the image that it began with */
    const struct process *last;  /* of the same process */
    guint job;                   /* runs of one job are repeats, and jobs add up */
    double share;                /* its part in the mean of its job; 0 if it is left out */
};

struct runs {
    const struct profile *profile;
    GArray *all; /* of struct run, oldest first */
    guint jobs;
    GHashTable *by_process;
};

/* A job is a command line, or with `ignores_arguments` a program. Each MPI rank that has a run of
 * its own is a job too. */
struct runs runs_of(const struct profile *profile, bool ignores_arguments);
void runs_clear(struct runs *runs);

static inline struct run *runs_at(const struct runs *runs, guint index)
{
    return &g_array_index(runs->all, struct run, index);
}

guint runs_index_of(const struct runs *runs, const struct process *process);

static inline double runs_share_of(const struct runs *runs, const struct process *process)
{
    return runs_at(runs, runs_index_of(runs, process))->share;
}

static inline bool runs_have_repeats(const struct runs *runs)
{
    return runs->all->len > runs->jobs;
}

/* Whether each run of one job came next to its like of the other. */
bool runs_took_turns(const struct runs *old, const struct runs *new);

/* The profile with the weights of a mean run. It borrows all but its nodes, which are to unref. */
struct profile runs_mean_profile(const struct runs *runs);

#endif
