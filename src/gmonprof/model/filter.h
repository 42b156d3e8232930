/* Narrows a profile to what the user asked for. */
#ifndef GMONPROF_FILTER_H
#define GMONPROF_FILTER_H

#include "model/excerpt.h"
#include "model/hiding.h"

enum state { STATE_ANY, STATE_RUNNING, STATE_WAITING };

/* Each text is a pattern, or null. */
struct filters {
    char *process; /* or a pid */
    char *thread;  /* or a thread id */
    char *module;  /* of the innermost frame */
    char *focus;
    char *ignore;
    enum state state;
    struct excerpt excerpt;
    struct hiding hiding;  /* comes last, so the others see whole stacks */
    bool leaves_excerpt;   /* to a command that compares it with the whole run */
    bool may_keep_nothing; /* for one side of a comparison, or a run that has just begun */
};

/* Takes the weight off the stacks that do not pass. Fails if that is all of them. */
bool filters_apply(const struct filters *filters, struct profile *profile, GError **error);

#endif
