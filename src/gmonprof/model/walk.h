/* Goes through a symbolized profile depth first, in time that does not grow with its stacks' depth.
 */
#ifndef GMONPROF_WALK_H
#define GMONPROF_WALK_H

#include "model/profile.h"

struct step {
    const struct thread *thread;
    const struct site *site;
    const struct location *frame;
    const struct location *caller; /* null for an outermost frame */
    guint64 total;                 /* of the stacks that pass through the frame */
    guint64 self;                  /* of those that end in it, like `samples` */
    guint64 total_waiting;         /* parts of those two */
    guint64 self_waiting;
    guint32 samples;
    bool is_leaving;
};

/* Adds up steps so that a recursive stack counts once. */
static inline void inclusive_add(guint64 *total, guint *open_frames, const struct step *step)
{
    if (step->is_leaving)
        --*open_frames;
    else if (!(*open_frames)++)
        *total += step->total;
}

typedef void (*step_visitor)(const struct step *step, void *context);

/* Visits each frame that has any time twice: before its callees, and after them with no self time.
 */
void walk_frames(const struct profile *profile, step_visitor visit, void *context);

#endif
