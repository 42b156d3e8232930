/* The counts of one binary, as compilers and BOLT want them. */
#ifndef GMONPROF_FEEDBACK_H
#define GMONPROF_FEEDBACK_H

#include "model/profile.h"
#include "tallies.h"

/* Arrays of gmon_tally, at link-time addresses. */
struct feedback {
    const struct module *module;
    GArray *addresses; /* `from` and `to` are the same */
    GArray *ranges;    /* empty, like the branches, for plain samples */
    GArray *branches;
};

/* For the module that the filter picks, or else for the program. Fails if nothing ran in it. */
struct feedback *feedback_collect(struct profile *profile, GError **error);
void feedback_free(struct feedback *feedback);
typedef struct feedback Feedback;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feedback, feedback_free)

#endif
