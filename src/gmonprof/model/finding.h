/* Finds the function that a user means. */
#ifndef GMONPROF_FINDING_H
#define GMONPROF_FINDING_H

#include "model/profile.h"

struct finding {
    GPtrArray *functions; /* the hottest first; to unref */
    const char *file;     /* with the line, if it was asked for by those; or null */
    guint line;
};

/* The functions with that name, or else those whose name ends with it, or else those that match it
 * as a pattern, PLT stubs last, or else those at FILE:LINE. Fails if there are none, or if a
 * pattern matches several of different names. */
bool finding_of(const struct profile *profile, const char *text, struct finding *finding,
                GError **error);

#endif
