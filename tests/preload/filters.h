/* Installs seccomp filters. Each returns 0 if it did. */
#ifndef FILTERS_H
#define FILTERS_H
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Gives `first` for either call, and `otherwise` for the rest. */
static inline int filter_calls(unsigned one, unsigned other, unsigned first, unsigned otherwise)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, one, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, other, 0, 1),
        BPF_STMT(BPF_RET, first),
        BPF_STMT(BPF_RET, otherwise),
    };

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){5, steps});
}

static inline int filter_call(unsigned call, unsigned action)
{
    return filter_calls(call, call, action, SECCOMP_RET_ALLOW);
}
#endif
