/* The libc functions through which the host could notice SIGPROF, ITIMER_PROF or our stack. */
#include "process/host_memory.h"
#include "process/profiling_stage.h"
#include "process/signal_stack.h"
#include "source/chooser.h"
#include "wrap/wrap.h"

#include <sys/signalfd.h>
#include <sys/time.h>

#include "os/signal_safe.h"

void wrap_note_signal(long signal)
{
    if ((int)signal == SIGPROF)
        source_return_sigprof();
}

void wrap_note_set(long set)
{
    signal_bits bits = 0;

    if (source_has_sigprof() && host_memory_read(&bits, (const void *)set, sizeof bits) &&
        bits & SIGNAL_BIT(SIGPROF))
        source_return_sigprof();
}

void wrap_note_timer(long timer)
{
    if ((int)timer == ITIMER_PROF)
        source_return_sigprof();
}

/* Some libraries probe memory with a bad `how`, and then the set must not be read. */
bool wrap_spare_tick(long how, long set, uint64_t *bits)
{
    if (((int)how != SIG_BLOCK && (int)how != SIG_SETMASK) || !stage_is_running() ||
        !host_memory_read(bits, (const void *)set, sizeof *bits))
        return false;
    *bits &= ~SIGNAL_BIT(TICK_SIGNAL);
    return true;
}

static void note_mask_change(long how, long set)
{
    if ((int)how != SIG_UNBLOCK)
        wrap_note_set(set);
}

/* A mask filled with memset names TICK_SIGNAL too, and sigaction is where libc lets that pass. */
static long set_action(void *next, int signal, const struct sigaction *action,
                       struct sigaction *old)
{
    static _Atomic signal_bits withheld_bits[NSIG];
    signal_bits withheld = 0;
    struct sigaction given;

    /* libc refuses these before it looks at the action. */
    if (signal <= 0 || signal >= NSIG || signal == TICK_SIGNAL - 1 || signal == TICK_SIGNAL)
        return ((__typeof__(&sigaction))next)(signal, action, old);
    wrap_note_signal(signal);
    if (action) {
        given = *action;
        wrap_note_set((long)&given.sa_mask);
        withheld = given.sa_mask.__val[0] & SIGNAL_BIT(TICK_SIGNAL);
        given.sa_mask.__val[0] &= ~withheld;
    }
    int result = signal_stack_set_action(next, signal, action ? &given : NULL, old);
    if (result == 0 && old)
        old->sa_mask.__val[0] |= withheld_bits[signal];
    if (result == 0 && action)
        withheld_bits[signal] = withheld;
    return result;
}

#define SETS_ACTION(name)                                                                          \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        (void)d, (void)e, (void)f;                                                                 \
        return set_action(NEXT_ANY(name), (int)a, (void *)b, (void *)c);                           \
    }

#define RETURNS_HANDLER(name)                                                                      \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        wrap_note_signal(a);                                                                       \
        return (long)signal_stack_host_handler((int)a, (signal_handler)CALL_NEXT(name));           \
    }

/* Under ITIMER_PROF, the process's CPU clock moves only on ticks, unless a thread's is read. */
static void refresh_cpu_clock(clockid_t clock)
{
    if ((clock == CLOCK_PROCESS_CPUTIME_ID || clock < 0) && source_has_sigprof())
        sys_clock(CLOCK_THREAD_CPUTIME_ID);
}

SETS_ACTION(sigaction)
SETS_ACTION(__sigaction)
RETURNS_HANDLER(signal)
RETURNS_HANDLER(bsd_signal)
RETURNS_HANDLER(ssignal)
RETURNS_HANDLER(sysv_signal)
RETURNS_HANDLER(__sysv_signal)
RETURNS_HANDLER(sigset)
BEFORE(sigignore, wrap_note_signal(a))
BEFORE(siginterrupt, wrap_note_signal(a))
BEFORE(sighold, wrap_note_signal(a))
BEFORE(sigblock, wrap_note_set((long)&a))
BEFORE(sigsetmask, wrap_note_set((long)&a))
BEFORE(pthread_sigmask, note_mask_change(a, b))
BEFORE(sigpending, source_return_sigprof())
BEFORE(setitimer, wrap_note_timer(a))
BEFORE(getitimer, wrap_note_timer(a))
BEFORE(profil, source_return_sigprof())
BEFORE(sprofil, source_return_sigprof())
BEFORE(clock, refresh_cpu_clock(CLOCK_PROCESS_CPUTIME_ID))
BEFORE(clock_gettime, refresh_cpu_clock((clockid_t)a))

/* An older glibc would block its own signals too, for a set that was filled with memset. */
WRAPPER(sigprocmask)
{
    sigset_t spared;

    note_mask_change(a, b);
    if (__GLIBC_PREREQ(2, 32) || !wrap_spare_tick(a, b, &spared.__val[0]))
        return CALL_NEXT(sigprocmask);
    return NEXT(sigprocmask)((int)a, &spared, (sigset_t *)c);
}

EXPORT int signalfd(int descriptor, const sigset_t *set, int flags)
{
    sigset_t given = {{0}};

    if (!host_memory_read(&given, set, sizeof(signal_bits)))
        return NEXT(signalfd)(descriptor, set, flags);
    given.__val[0] &= ~SIGNAL_BIT(TICK_SIGNAL);
    wrap_note_set((long)&given);
    return NEXT(signalfd)(descriptor, &given, flags);
}

EXPORT int sigaltstack(const stack_t *restrict stack, stack_t *restrict old)
{
    return (int)sys_libc_result(signal_stack_exchange(stack, old));
}
