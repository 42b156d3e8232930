/* Takes frames out of the stacks, and gives their time to the nearest caller that is left. */
#ifndef GMONPROF_HIDING_H
#define GMONPROF_HIDING_H

#include "model/profile.h"

/* A frame goes if any of these says so. The lists of patterns are null, or end with null. */
struct hiding {
    char **hidden;
    char **shown;
    gboolean keeps_only_own;
};

static inline bool hiding_is_wanted(const struct hiding *hiding)
{
    return hiding->hidden || hiding->shown || hiding->keeps_only_own;
}

/* Each node keeps its index and weight. With `warns`, it says so if a pattern matches nothing. */
void hiding_apply(const struct hiding *hiding, struct profile *profile, bool warns);

#endif
