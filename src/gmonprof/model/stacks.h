/* Goes through a symbolized profile one whole stack at a time. */
#ifndef GMONPROF_STACKS_H
#define GMONPROF_STACKS_H

#include "model/profile.h"

struct stack {
    struct node *node;
    const struct thread *thread;
    /* Both innermost first. `frames` has the inlined functions too, and is never empty. */
    const struct site **sites;
    guint site_count;
    const struct location **frames;
    guint depth;
};

typedef void (*stack_visitor)(const struct stack *stack, void *context);

/* Visits each stack that has any weight. */
void stacks_visit(const struct profile *profile, stack_visitor visit, void *context);

#endif
