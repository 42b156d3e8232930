#include "os/stand_ins.h"

#include "os/system_calls.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <string.h>

static __typeof__(&sem_timedwait) next_sem_timedwait;

static long call_execveat(long folder, long path, long arguments, long environment, long flags)
{
    return sys_libc_result(
        arch_syscall(SYS_execveat, folder, path, arguments, environment, flags, 0));
}

static long call_epoll_pwait2(long epoll, long events, long most, long timeout, long mask)
{
    return sys_libc_result(
        arch_syscall(SYS_epoll_pwait2, epoll, events, most, timeout, mask, sizeof(signal_bits)));
}

static long call_fork(void)
{
    return sys_libc_result(arch_syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0, 0));
}

/* It goes by the time of day, as the host's own fallback would. */
static int call_sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline)
{
    struct timespec moved = *deadline;

    if (clock != CLOCK_REALTIME && (uint64_t)moved.tv_nsec < NS_PER_SECOND &&
        moved.tv_sec < INT32_MAX) {
        uint64_t lead = sys_clock(CLOCK_REALTIME) - sys_clock(clock) + (uint64_t)moved.tv_nsec;
        moved.tv_sec += (time_t)(lead / NS_PER_SECOND);
        moved.tv_nsec = (long)(lead % NS_PER_SECOND);
    }
    return next_sem_timedwait(semaphore, &moved);
}

void *stand_ins_find(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } stand_ins[] = {{"_Fork", call_fork},
                     {"epoll_pwait2", call_epoll_pwait2},
                     {"execveat", call_execveat},
                     {"sem_clockwait", call_sem_clockwait}};

    if (!strcmp(name, "sem_clockwait"))
        next_sem_timedwait = (__typeof__(&sem_timedwait))dlsym(RTLD_NEXT, "sem_timedwait");
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (!strcmp(name, stand_ins[i].name))
            return stand_ins[i].function;
    return NULL;
}
