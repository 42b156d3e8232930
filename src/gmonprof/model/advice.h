/* Why a profile is poor, and what to do about it: a line for each cause. */
#ifndef GMONPROF_ADVICE_H
#define GMONPROF_ADVICE_H

#include "model/summary.h"

/* Adds strings to g_free. */
void advice_add(const struct summary *summary, GPtrArray *lines);
void advice_add_for_port(const struct summary *summary, GPtrArray *lines);

#endif
