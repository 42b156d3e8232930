/* Narrows a profile to a part of the run, or to the passes through a block. */
#ifndef GMONPROF_EXCERPT_H
#define GMONPROF_EXCERPT_H

#include "model/profile.h"

/* Zeroed, it is the whole run. */
struct excerpt {
    const char *asked_by; /* the first option that was given */
    guint64 from;
    guint64 to;  /* 0 for the end */
    char *block; /* or null */
    guint64 slower_than;
};

/* The block's name as the profile keeps it. Fails, with those that there are, if it has none. */
const char *excerpt_find_block(const struct profile *profile, const char *name, GError **error);

/* Fails if it begins after the run's end. */
bool excerpt_is_in_run(const struct excerpt *excerpt, const struct profile *profile,
                       GError **error);

static inline guint64 excerpt_end(const struct excerpt *excerpt)
{
    return excerpt->to ?: G_MAXUINT64;
}

static inline bool excerpt_overlaps(const struct excerpt *excerpt, guint64 start, guint64 end)
{
    return end > excerpt->from && start < excerpt_end(excerpt);
}

static inline const char *block_name(const struct site *block)
{
    return block->locations[0]->function->name;
}

/* Makes the weights again from the events that are in it, and the blocks' figures from its passes.
 * Other counts have no times, and are dropped. The profile's `shown.block` must be set. */
void excerpt_take(const struct excerpt *excerpt, struct profile *profile);

#endif
