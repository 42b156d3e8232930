/* What the wrap_*.c files share. Arguments are as a WRAPPER has them. */
#ifndef PRELOAD_WRAP_H
#define PRELOAD_WRAP_H

#include "interpose.h"

#include <errno.h>

/* Each gives SIGPROF back to the host if its argument concerns that. */
void wrap_note_signal(long signal);
void wrap_note_set(long set);
void wrap_note_timer(long timer);

void wrap_note_prctl(long option, long mode, long filter);

/* Call around anything that may start a thread. */
void wrap_before_thread(void);
void wrap_after_thread(void);

/* Turns a -errno into libc's convention. */
static inline long wrap_result(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

#endif
