/* What the loader, and a program built with -pg, call as they start. */
#include "lifecycle/start.h"
#include "os/interpose.h"

#include <sys/gmon.h>

__attribute__((constructor)) static void construct(void)
{
    start_once();
}

/* Every shared library calls this gprof hook before its constructors. Our own constructor would
 * come after all of theirs. */
EXPORT void __gmon_start__(void);
EXPORT void __gmon_start__(void)
{
    start_once();
}

/* A program built with -pg calls this first, and may have a __gmon_start__ of its own. */
EXPORT void __monstartup(unsigned long low, unsigned long high)
{
    (void)low, (void)high;
    start_once();
}

EXPORT void monstartup(unsigned long low, unsigned long high)
    __attribute__((alias("__monstartup")));

/* The files are written when the process ends. */
EXPORT void _mcleanup(void)
{
}
