/* Its children enter seccomp sandboxes. Only the one that allows our calls is sampled there.
 * warns: seccomp sandbox
 * expect: before=300 inside=200 */
#include "host.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
BURNER(before)
BURNER(inside)
static void forbid(unsigned call)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    before(100);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){4, steps}))
        _exit(1);
}
int main(void)
{
    IN_CHILD
    {
        forbid(SYS_mount);
        inside(200);
    }
    IN_CHILD
    {
        forbid(SYS_getpid);
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exit, .sa_flags = SA_ONSTACK}, NULL);
        inside(50);
    }
    IN_CHILD
    {
        before(100);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
        for (volatile int i = 0; i < 30000000; i++)
            ;
        syscall(SYS_exit, 6);
    }
}
