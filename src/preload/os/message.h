/* One-line messages for the user, on the stderr that the process started with.
 *
 * Callers: every folder.
 * Context: any once message_start has run, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_MESSAGE_H
#define PRELOAD_MESSAGE_H

#include "os/text.h"

/* A process reports only its first problem of each kind. */
enum problem {
    PROBLEM_OUTPUT,
    PROBLEM_SHARED_DIRECTORY,
    PROBLEM_CLOCK,
    PROBLEM_TIMER,
    PROBLEM_UNWINDER,
    PROBLEM_MEMORY,
    PROBLEM_RETIRED,
};

/* Called with each problem, so that one that cannot be printed is still kept. */
typedef void (*problem_keeper)(const char *text);

void message_start(problem_keeper keeper);
void message_print(const char *const *parts);
void message_problem(enum problem kind, const char *const *parts);

#define SAY(...) message_print(TEXTS(__VA_ARGS__))
#define COMPLAIN(kind, ...) message_problem(kind, TEXTS(__VA_ARGS__))

#endif
