/* Runs a command and fails one of the system calls that libgmonpreload itself makes.
 * Usage: fail_call NUMBER NTH ERRNO COMMAND...
 * Writes the number of each such call to the file `calls`, with a star for the failed one. */
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_in_library(pid_t task, unsigned long address)
{
    static unsigned long start, end;
    char line[4200];

    snprintf(line, sizeof line, "/proc/%d/maps", task);
    FILE *maps = end ? NULL : fopen(line, "r");
    while (maps && fgets(line, sizeof line, maps))
        if (strstr(line, "r-xp") && strstr(line, "/libgmonpreload.so")) {
            start = strtoul(line, NULL, 16);
            end = strtoul(strchr(line, '-') + 1, NULL, 16);
        }
    if (maps)
        fclose(maps);
    return address >= start && address < end;
}

static long number, nth, error;
static pid_t victim;

/* A tick may come just as the timer is stopped. This makes it certain. */
static void send_last_tick(pid_t task, const struct __ptrace_syscall_info *call)
{
    uintptr_t delay = call->entry.args[1] + offsetof(struct itimerval, it_value.tv_usec);

    if (number == SYS_rt_sigaction && call->entry.nr == SYS_setitimer &&
        ptrace(PTRACE_PEEKDATA, task, delay, NULL) == 0)
        kill(task, SIGPROF);
}

static void on_call(pid_t task, FILE *log)
{
    struct __ptrace_syscall_info call = {0};

    ptrace(PTRACE_GET_SYSCALL_INFO, task, sizeof call, &call);
    if (call.op == PTRACE_SYSCALL_INFO_EXIT && task == victim) {
        ptrace(PTRACE_POKEUSER, task, offsetof(struct user_regs_struct, rax), -error);
        victim = 0;
    } else if (call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr != SYS_rt_sigreturn &&
               is_in_library(task, call.instruction_pointer)) {
        bool fails = (long)call.entry.nr == number && --nth == 0;
        fprintf(log, "%ld%s\n", (long)call.entry.nr, fails ? "*" : "");
        send_last_tick(task, &call);
        if (fails) {
            ptrace(PTRACE_POKEUSER, task, offsetof(struct user_regs_struct, orig_rax), -1L);
            victim = task;
        }
    }
}

int main(int argc, char **argv)
{
    const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                         PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    int status = 0;
    int result = 1;

    if (argc < 5)
        return 2;
    number = atol(argv[1]), nth = atol(argv[2]), error = atol(argv[3]);
    pid_t first = fork();
    if (first == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        raise(SIGSTOP);
        _exit(execvp(argv[4], argv + 4));
    }
    FILE *log = fopen("calls", "w");
    if (!log)
        return 126;
    for (pid_t task; (task = waitpid(-1, &status, __WALL)) > 0;) {
        long signo = WSTOPSIG(status);
        if (!WIFSTOPPED(status) && task == first)
            result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        else if (signo == SIGSTOP)
            ptrace(PTRACE_SETOPTIONS, task, NULL, options);
        else if (signo == (SIGTRAP | 0x80))
            on_call(task, log);
        ptrace(PTRACE_SYSCALL, task, NULL,
               signo == SIGSTOP || (signo & 0x7f) == SIGTRAP ? 0 : signo);
    }
    fclose(log);
    return result;
}
