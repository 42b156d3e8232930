/* The stretches of time for which a thread stayed in one function, or in one call of one function
 * by another. Either is a *place*. */
#ifndef GMONPROF_STRETCHES_H
#define GMONPROF_STRETCHES_H

#include "model/paths.h"

struct stretch {
    guint32 place;
    guint32 path;  /* by which it was entered */
    guint32 first; /* of the thread's events */
    guint32 last;
    guint64 weight;
    double samples;
};

typedef struct places {
    guint32 *of_call; /* by path; a function's place is its id */
    guint count;
    struct place_state *states;
} Places;

struct places *places_of(const struct profile *profile, const struct paths *paths);
void places_free(struct places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)

/* What a thread did. */
struct stay {
    guint64 weight;
    double samples;
    GHashTable *weights; /* by place */
    GArray *stretches;   /* those of at least `least_weight`, by their ends */
};

/* Waiting for a processor says nothing of the code, and neither does time that had no sample. */
bool stretches_can_use(const struct profile *profile, const struct event *event);

/* `events` are one thread's. */
struct stay stretches_find(const struct profile *profile, const struct paths *paths,
                           struct places *places, const GPtrArray *events, guint64 least_weight);
void stay_clear(struct stay *stay);

#endif
