/* Self time by function, in consecutive slices of the run. */
#ifndef GMONPROF_SLICES_H
#define GMONPROF_SLICES_H

#include "model/profile.h"
#include "model/sums.h"

struct slice {
    guint64 start;
    guint64 end;
    guint64 weight;
    guint64 waiting;
    guint64 samples;
    double squares;      /* of the samples' weights */
    GHashTable *weights; /* by function */
};

/* An array of struct slice that covers `from` to `to`. They start at multiples of `length`, and the
 * last takes in a short rest. */
GArray *slices_of(const struct profile *profile, guint64 from, guint64 to, guint64 length);

static inline guint64 slice_weight_of(const struct slice *slice, const struct function *function)
{
    return sums_get(slice->weights, function);
}

static inline double slice_effective_samples(const struct slice *slice)
{
    return slice->squares > 0 ? MIN((double)slice->weight * (double)slice->weight / slice->squares,
                                    (double)slice->samples)
                              : 0;
}

/* Its functions, the heaviest first. */
GPtrArray *slice_functions(const struct slice *slice);

#endif
