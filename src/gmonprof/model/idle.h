/* Keeps the threads that only idle from drowning a wall-clock profile. */
#ifndef GMONPROF_IDLE_H
#define GMONPROF_IDLE_H

#include "model/profile.h"

/* Takes the weight off the threads that only idle, if there are several and some that do not. */
void idle_fold_threads(struct profile *profile);

#endif
