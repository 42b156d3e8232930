/* libc's syscall(), through which a host can do most of what the other wrappers watch for. */
#include "lifecycle/process_life.h"
#include "lifecycle/sandbox.h"
#include "process/host_memory.h"
#include "process/signal_stack.h"
#include "source/chooser.h"
#include "source/watched_calls.h"
#include "wrap/descriptors.h"
#include "wrap/wrap.h"

#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <unistd.h>

#include "os/signal_safe.h"

enum { ARGUMENTS = 6 };

static __typeof__(&syscall) next_syscall(void)
{
    return NEXT(syscall);
}

static long call(long number, const long *with)
{
    return next_syscall()(number, with[0], with[1], with[2], with[3], with[4], with[5]);
}

static long call_exec(long number, const long *with)
{
    bool was_running = life_finish_for_exec((char *const *)with[number == SYS_execve ? 2 : 3]);
    long result = call(number, with);

    if (was_running)
        life_resume();
    return result;
}

static long call_fork(long number, const long *with)
{
    life_before_fork();
    long child = call(number, with);
    if (child == 0)
        life_enter_child();
    else
        life_after_fork();
    return child;
}

static long call_and_watch(uintptr_t function, long number, const long *with)
{
    uint64_t start = watched_calls_begin(function);
    long result = call(number, with);

    if (start)
        watched_calls_end(function, start);
    return result;
}

static long call_or_wait(long number, const long *with)
{
    uintptr_t function = (uintptr_t)next_syscall();

    if (!wrap_begin_wait(function, number, with[0], with[1], with[2], with[3], with[4]))
        return call_and_watch(function, number, with);
    long result = call(number, with);
    wrap_end_wait(function);
    return result;
}

static long call_mask(long number, long *with)
{
    signal_bits set = 0;

    if (wrap_spare_tick(with[0], with[1], &set)) {
        with[1] = (long)&set;
        wrap_note_set(with[1]);
    }
    return call(number, with);
}

static bool clone3_makes_a_copy(long arguments)
{
    uintptr_t flags = 0;

    return stage_is_running() && host_memory_read(&flags, (const void *)arguments, sizeof flags) &&
           !(flags & (CLONE_VM | CLONE_SETTLS));
}

static void note(long number, long *with)
{
    if (number == SYS_rt_sigaction && (int)with[0] == TICK_SIGNAL && stage_is_running())
        with[1] = 0; /* a loop that resets all signals must spare ours */
    else if (number == SYS_rt_sigaction)
        wrap_note_signal(with[0]);
    else if (number == SYS_setitimer || number == SYS_getitimer)
        wrap_note_timer(with[0]);
    else if (number == SYS_io_uring_setup)
        source_prefer_thread_timers();
    else if (number == SYS_setsockopt)
        descriptors_note_option(with[1], with[2]);
    else if (number == SYS_exit_group)
        life_finish();
    else if (number == SYS_prctl)
        wrap_note_prctl(with[0], with[1], with[2]);
    else if (number == SYS_seccomp && (int)with[0] == SECCOMP_SET_MODE_STRICT && !(int)with[1])
        sandbox_before_strict_mode();
    else if (number == SYS_seccomp && (int)with[0] == SECCOMP_SET_MODE_FILTER)
        sandbox_before_filter((const void *)with[2]);
}

EXPORT long syscall(long number, ...)
{
    long with[ARGUMENTS];
    va_list list;

    va_start(list, number);
    for (size_t i = 0; i < ARGUMENTS; i++)
        with[i] = va_arg(list, long);
    va_end(list);

    switch (number) {
    case SYS_execve:
    case SYS_execveat:
        return call_exec(number, with);
#ifdef SYS_fork
    case SYS_fork:
        return call_fork(number, with);
#endif
    case SYS_clone:
        return with[0] & (CLONE_VM | CLONE_SETTLS) ? call(number, with) : call_fork(number, with);
    case SYS_clone3:
        return clone3_makes_a_copy(with[0]) ? call_fork(number, with) : call(number, with);
    case SYS_sigaltstack:
        return sys_libc_result(signal_stack_exchange((const void *)with[0], (void *)with[1]));
    case SYS_rt_sigprocmask:
        return call_mask(number, with);
    default:
        note(number, with);
        return call_or_wait(number, with);
    }
}
