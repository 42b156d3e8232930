/* Judges a comparison against a threshold, which is a percentage of the old total. */
#ifndef GMONPROF_VERDICT_H
#define GMONPROF_VERDICT_H

#include "model/changes.h"

#define NO_THRESHOLD G_MAXDOUBLE

enum outcome { PASSED, REGRESSED, UNJUDGED };

struct verdict {
    enum outcome outcome;
    char *reason; /* a sentence without its full stop; to g_free */
};

struct verdict verdict_of(const struct changes *changes, double threshold, bool allows_failure);

/* Whether more runs could hardly alter the answer: some change is surely past the threshold, or
 * none can be. Unless `counts_gains`, only growth matters. */
bool verdict_is_settled(const struct changes *changes, double threshold, bool counts_gains);

#endif
