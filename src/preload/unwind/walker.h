/* What a thread keeps for walking its stack.
 *
 * Callers: unwind/; sample/ reads the outcome.
 * Context: any, signal handlers included.
 * Holding: the thread's lock. */
#ifndef PRELOAD_WALKER_H
#define PRELOAD_WALKER_H

#include "process/thread.h"
#include "unwind/last_stack.h"

enum { MOST_HIDDEN_FRAMES = 16 };

struct walker {
    const struct thread *thread;
    size_t most_frames;
    struct gmon_frame *frames; /* room for two more than most_frames */
    size_t depth;
    size_t kept_depth; /* how many more there are beyond those, as in the last sample */
    uint32_t kept_arc; /* the arc of these */
    bool was_busy;     /* the stack is cut only because libunwind was in use */
    bool was_slow;     /* a rule had to be learned, or libunwind was needed */
    struct last_stack last;
    struct memory memory;
    struct module_finder modules;
};

#endif
