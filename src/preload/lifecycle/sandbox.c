#include "lifecycle/sandbox.h"

#include "lifecycle/process_life.h"
#include "os/checked_memory.h"
#include "os/system_calls.h"
#include "source/chooser.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "os/signal_safe.h"

/* These two lists and a source's own call are all that we make. A test checks them against the
 * source. Without the first we could not return from a signal, stop, or keep out of the way. */
static const int vital_calls[] = {
    SYS_clock_gettime, SYS_close,           SYS_fcntl,
    SYS_fstat,         SYS_getpid,          SYS_gettid,
    SYS_munmap,        SYS_nanosleep,       SYS_prlimit64,
    SYS_rt_sigaction,  SYS_rt_sigpending,   SYS_rt_sigprocmask,
    SYS_rt_sigreturn,  SYS_rt_sigtimedwait, SYS_rt_tgsigqueueinfo,
    SYS_setitimer,     SYS_sigaltstack,     SYS_tgkill,
    SYS_timer_delete,  SYS_timer_settime,
};

/* An error from one of these costs only a part of the profile, and the user is told. */
static const int other_calls[] = {
    SYS_clock_getres, SYS_flock,        SYS_ftruncate, SYS_futex, SYS_getcwd,     SYS_getitimer,
    SYS_getppid,      SYS_getrusage,    SYS_madvise,   SYS_mmap,  SYS_mprotect,   SYS_newfstatat,
    SYS_openat,       SYS_ppoll,        SYS_prctl,     SYS_read,  SYS_readlinkat, SYS_renameat,
    SYS_renameat2,    SYS_timer_create, SYS_truncate,  SYS_uname, SYS_unlinkat,   SYS_write,
};

enum verdict { ALLOWED, REFUSED, FATAL };

/* What is known of the accumulator on the ways to one instruction. */
struct path {
    bool is_reached;
    bool is_known;
    uint32_t value;
};

static void reach(struct path *paths, size_t count, size_t at, struct path from)
{
    if (at >= count)
        return;
    if (paths[at].is_reached && (!paths[at].is_known || paths[at].value != from.value))
        from.is_known = false;
    paths[at] = from;
}

static bool jump_is_taken(const struct sock_filter *step, uint32_t value)
{
    switch (BPF_OP(step->code)) {
    case BPF_JEQ:
        return value == step->k;
    case BPF_JGT:
        return value > step->k;
    case BPF_JGE:
        return value >= step->k;
    default:
        return value & step->k;
    }
}

/* An error of 0 feigns success, and a supervisor may do anything. */
static enum verdict verdict_of(const struct sock_filter *step)
{
    uint32_t action = step->k & SECCOMP_RET_ACTION_FULL;

    if (step->code != (BPF_RET | BPF_K))
        return FATAL;
    if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
        return ALLOWED;
    return action == SECCOMP_RET_ERRNO && step->k & SECCOMP_RET_DATA ? REFUSED : FATAL;
}

/* Whatever the call's arguments. Jumps only go forward, so one pass finds all that is reachable. */
static bool may_be_worse(const struct sock_fprog *filter, struct path *paths, int call,
                         enum verdict bearable)
{
    memset(paths, 0, filter->len * sizeof *paths);
    paths[0].is_reached = true;
    for (size_t at = 0; at < filter->len; at++) {
        const struct sock_filter *step = &filter->filter[at];
        struct path now = paths[at];

        if (!now.is_reached)
            continue;
        if (BPF_CLASS(step->code) == BPF_RET) {
            if (verdict_of(step) > bearable)
                return true;
        } else if (step->code == (BPF_JMP | BPF_JA)) {
            reach(paths, filter->len, at + 1 + step->k, now);
        } else if (BPF_CLASS(step->code) == BPF_JMP) {
            bool is_certain = now.is_known && BPF_SRC(step->code) == BPF_K;
            if (!is_certain || jump_is_taken(step, now.value))
                reach(paths, filter->len, at + 1 + step->jt, now);
            if (!is_certain || !jump_is_taken(step, now.value))
                reach(paths, filter->len, at + 1 + step->jf, now);
        } else {
            now.is_known = step->code == (BPF_LD | BPF_W | BPF_ABS) &&
                           step->k <= offsetof(struct seccomp_data, arch);
            now.value = step->k ? ARCH_AUDIT : (uint32_t)call;
            reach(paths, filter->len, at + 1, now);
        }
    }
    return false;
}

void sandbox_before_strict_mode(void)
{
    life_retire("the program is entering a seccomp sandbox that forbids sampling");
}

void sandbox_before_filter(const void *filter)
{
    const struct sock_fprog *program = filter;
    struct memory memory = {0};

    life_open_recording();
    /* The kernel refuses the rest, and libseccomp probes with a null one. */
    if (!stage_may_sample() || !memory_is_readable(&memory, (uintptr_t)program, sizeof *program) ||
        !program->len || program->len > BPF_MAXINSNS ||
        !memory_is_readable(&memory, (uintptr_t)program->filter,
                            program->len * sizeof *program->filter))
        return;

    source_before_filter();
    struct path *paths = sys_allocate(program->len * sizeof *paths);
    bool is_hostile = !paths;
    for (size_t i = 0; i < COUNT_OF(vital_calls) && !is_hostile; i++)
        is_hostile = may_be_worse(program, paths, vital_calls[i], ALLOWED);
    for (size_t i = 0; i < COUNT_OF(other_calls) && !is_hostile; i++)
        is_hostile = may_be_worse(program, paths, other_calls[i], REFUSED);
    if (!is_hostile && source_own_system_call())
        is_hostile = may_be_worse(program, paths, source_own_system_call(), REFUSED);
    if (paths)
        SYS(munmap, paths, program->len * sizeof *paths);
    if (is_hostile)
        sandbox_before_strict_mode();
}
