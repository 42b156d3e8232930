/* Compares two profiles, function by function. */
#ifndef GMONPROF_CHANGES_H
#define GMONPROF_CHANGES_H

#include "model/summary.h"

enum { OLD, NEW };

/* Wider than a 95% interval, because many functions are tested at once. */
enum { CHANGE_STANDARD_ERRORS = 3 };

struct change {
    const char *name;
    const char *module;
    guint64 self[2];
    guint64 total[2];
    double growth; /* of its own weight */
    double noise;  /* the most that sampling error explains */
};

/* An array of struct change, largest first. Functions match by name alone, since programs and
 * libraries get renamed between builds. */
GPtrArray *changes_between(const struct profile *old, const struct profile *new);

bool changes_have_one_unit(const struct profile *old, const struct profile *new, GError **error);

/* The name that a function goes by when compared with `other`. Addresses move between builds, so
 * the code of a rebuilt module that either side cannot name is compared as a whole. */
const char *changes_match_name(const struct function *function, const struct profile *other);

static inline bool change_is_real(const struct change *change)
{
    return ABS(change->growth) > change->noise;
}

#endif
