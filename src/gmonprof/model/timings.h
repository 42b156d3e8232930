/* The exact figures of timed functions, trace blocks and trace points, over all threads. */
#ifndef GMONPROF_TIMINGS_H
#define GMONPROF_TIMINGS_H

#include "model/profile.h"

/* An array of struct timing, one for each function or trace: by kind, then by falling self time. */
GArray *timings_joined(const struct profile *profile);

static inline struct function *timing_function(const struct timing *timing)
{
    return timing->site->locations[0]->function;
}

static inline double timing_mean(const struct timing *timing)
{
    return timing->calls ? (double)timing->total / (double)timing->calls : 0;
}

/* The length that this share of the passes do not exceed. `count` is not 0. */
guint64 timings_percentile(const struct length_count *sorted, guint count, double share);

/* A sentence on those of `joined` that are shorter than their hooks, or null. To g_free. */
char *timings_caution(const GArray *joined);

/* Sets each function's `calls`. One built with both -pg and -finstrument-functions counts once. */
void timings_count_calls(struct profile *profile);

const char *timing_kind_name(const struct timing *timing);

#endif
