/* The libc functions that copy, replace, end or confine the process. */
#include "lifecycle/process_life.h"
#include "lifecycle/sandbox.h"
#include "os/quick_clock.h"
#include "process/host_memory.h"
#include "process/run.h"
#include "recording/storage.h"
#include "source/chooser.h"
#include "source/watched_calls.h"
#include "unwind/loaded_file.h"
#include "wrap/wrap.h"

#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/signal_safe.h"

#define REPLACES_IMAGE(name, environment)                                                          \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        bool was_running = life_finish_for_exec((char *const *)(environment));                     \
        long result = CALL_NEXT(name);                                                             \
        if (was_running)                                                                           \
            life_resume();                                                                         \
        return result;                                                                             \
    }

REPLACES_IMAGE(execve, c)
REPLACES_IMAGE(execv, environ)
REPLACES_IMAGE(execvp, environ)
REPLACES_IMAGE(execvpe, c)
REPLACES_IMAGE(execveat, d)
REPLACES_IMAGE(fexecve, c)

static int exec_list(any_function exec, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
    size_t count = 1;
    va_list counting;

    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);

    const char *arguments[count];
    arguments[0] = first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, const char *);
    char **environment = has_environment ? va_arg(rest, char **) : environ;
    return (int)exec((long)path, (long)arguments, (long)environment, 0, 0, 0);
}

#define EXECS_LIST(name, exec, has_environment)                                                    \
    EXPORT int name(const char *path, const char *first, ...)                                      \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, rest, has_environment);                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXECS_LIST(execl, wrap_execve, false)
EXECS_LIST(execle, wrap_execve, true)
EXECS_LIST(execlp, wrap_execvpe, false)

BEFORE(_exit, life_finish())
BEFORE(_Exit, life_finish())

/* The parent leaves through libc's own _exit. */
WRAPPER(daemon)
{
    uint32_t parent = run.pid;
    bool was_running = life_finish();
    long result = CALL_NEXT(daemon);

    if (was_running && run.pid == parent)
        life_resume();
    return result;
}

WRAPPER(_Fork)
{
    life_before_fork();
    long child = CALL_NEXT(_Fork);
    if ((pid_t)child == 0)
        life_enter_child();
    else
        life_after_fork();
    return child;
}

void wrap_before_thread(void)
{
    source_prefer_thread_timers();
    life_open_recording();
}

struct clone_call {
    int (*function)(void *);
    void *argument;
};

/* The child leaves through a raw exit when the function returns. */
static int run_clone(void *argument)
{
    const struct clone_call *call = argument;

    life_enter_child();
    int status = call->function(call->argument);
    life_finish();
    return status;
}

EXPORT int clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    struct clone_call call = {function, argument};
    bool is_a_copy = function && !(flags & (CLONE_VM | CLONE_SETTLS));
    void *rest[3];
    va_list list;

    va_start(list, argument);
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        rest[i] = va_arg(list, void *);
    va_end(list);
    if (flags & CLONE_THREAD)
        wrap_before_thread();
    if (!is_a_copy)
        return NEXT(clone)(function, stack, flags, argument, rest[0], rest[1], rest[2]);
    life_before_fork();
    int child = NEXT(clone)(run_clone, stack, flags, &call, rest[0], rest[1], rest[2]);
    life_after_fork();
    return child;
}

static void note_limit(long process, long resource, long limit)
{
    struct rlimit wanted;

    if (!limit || !stage_is_running() || ((pid_t)process && (uint32_t)process != run.pid))
        return;
    if ((int)resource == RLIMIT_NOFILE || (int)resource == RLIMIT_FSIZE)
        life_open_recording();
    if ((int)resource == RLIMIT_AS && run_is_this_process() &&
        host_memory_read(&wanted, (const void *)limit, sizeof wanted))
        storage_fit_address_space(wanted.rlim_cur);
}

/* Our mapping counts against RLIMIT_MEMLOCK, and is the larger part of a small process. */
EXPORT int mlockall(int flags)
{
    enum { GENEROSITY = 2 };
    int host_errno = errno;
    int result = NEXT(mlockall)(flags);

    if (result == 0 || errno != ENOMEM || !stage_is_running() || !run_is_this_process())
        return result;
    storage_fit_address_space(sys_limit(RLIMIT_MEMLOCK) * GENEROSITY);
    errno = host_errno;
    return NEXT(mlockall)(flags);
}

static void stop_reading_cycle_counter(void)
{
    watched_calls_stop();
    quick_clock_stop();
}

void wrap_note_prctl(long option, long mode, long filter)
{
    if ((int)option == PR_SET_SECCOMP && (int)mode == SECCOMP_MODE_STRICT)
        sandbox_before_strict_mode();
    else if ((int)option == PR_SET_SECCOMP)
        sandbox_before_filter((const void *)filter);
    else if ((int)option == PR_SET_TSC)
        stop_reading_cycle_counter();
}

BEFORE(setrlimit, note_limit(0, a, b))
BEFORE(setrlimit64, note_limit(0, a, b))
BEFORE(prlimit, note_limit(a, b, c))
BEFORE(prlimit64, note_limit(a, b, c))
BEFORE(prctl, wrap_note_prctl(a, b, c))
BEFORE(setuid, life_open_recording())
BEFORE(seteuid, life_open_recording())
BEFORE(setreuid, life_open_recording())
BEFORE(setresuid, life_open_recording())

WRAPPER(chroot)
{
    bool is_followed = life_before_chroot();
    long result = CALL_NEXT(chroot);

    if (is_followed && (int)result == 0)
        loaded_file_accept_root((const char *)a);
    return result;
}
