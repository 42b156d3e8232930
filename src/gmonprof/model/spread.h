/* How far chance can move the difference between two mean runs, going by the spread of the runs.
 * Each array of amounts has one for each run, and a null one is all zeros. */
#ifndef GMONPROF_SPREAD_H
#define GMONPROF_SPREAD_H

#include "model/runs.h"

enum { OLD, NEW };

/* Wider than a 95% interval, because many functions are tested at once. */
enum { CHANGE_STANDARD_ERRORS = 3 };

struct spread {
    struct runs runs[2];
    double *totals[2];
    bool is_paired;
    guint trimmed; /* pairs that are left out, at each end */
};

/* Once `totals` is filled in: pairs the runs if they took turns, and leaves out the pairs that
 * differ most in either direction, since the machine's speed changed within those. */
void spread_pair(struct spread *spread);

/* As unlikely to be passed as CHANGE_STANDARD_ERRORS. 0 if no run was repeated. */
double spread_noise(const struct spread *spread, double *const amounts[2]);

#endif
