/* Works, enters the sandbox that its arguments give, and goes on.
 *
 *   strict                 then counts and times, and leaves
 *   only ACTION            for all but write and exit_group; then works and leaves
 *   one ACTION CALL        for that call; then uses much of what the library wraps
 *   exec ACTION CALL ...   for that call; then starts a program, with an earlier copy of its
 * environment race ACTION CALL       for that call, while another thread fails one exec after
 * another */
#include "host.h"

#include "filters.h"
#include <gmonprof.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <ucontext.h>
BURNER(before)
BURNER(after)

static void count_and_time(void)
{
    GMON_BLOCK("block");
    GMON_POINT("point");
    gmon_pause();
    gmon_resume();
}
static void on_signal(int signal)
{
    SHOW(signal);
}
static void *nap(void *unused)
{
    usleep(1000);
    return unused;
}
static volatile int is_confined;
static void *fail_execs(void *unused)
{
    while (!is_confined)
        execl("./missing", "missing", NULL);
    return unused;
}
static void use_wrappers(void)
{
    static char room[1 << 16];
    static sigset_t set;
    static ucontext_t context;
    static jmp_buf back;
    static volatile int passes;
    stack_t old;

    sigaddset(&set, SIGPROF);
    SHOW(sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &old) + old.ss_flags);
    SHOW(sigaltstack(NULL, &old) + (old.ss_sp == room));
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    SHOW(sigprocmask(SIG_BLOCK, &set, NULL) +
         syscall(SYS_rt_sigprocmask, SIG_BLOCK, &set, NULL, 8));
    SHOW(ppoll(NULL, 0, &(struct timespec){0}, &set) +
         syscall(SYS_ppoll, 0, 0, &(struct timespec){0}, 0));
    SHOW(close(signalfd(-1, &set, 0)) + read(open("/dev/null", O_RDONLY), room, 1));
    SHOW(setrlimit(RLIMIT_AS, &(struct rlimit){1L << 40, 1L << 40}) + (clock() < 0));
    if (!setjmp(back))
        longjmp(back, 1);
    getcontext(&context);
    if (!passes++)
        setcontext(&context);
    count_and_time();
    gmon_reset();
    run_threads(1, nap);
    IN_CHILD nap(NULL);
    SHOW(execl("./missing", "missing", NULL));
}

int main(int argc, char **argv)
{
    unsigned action = argc > 2 ? strtoul(argv[2], NULL, 0) : 0;
    static char *copy[4096];
    pthread_t racer = 0;

    for (int i = 0; environ[i]; i++)
        copy[i] = strdup(environ[i]);
    SHOW(argc);
    count_and_time();
    before(100);
    if (!strcmp(argv[1], "race") && !pthread_create(&racer, NULL, fail_execs, NULL))
        usleep(20000);
    if (!strcmp(argv[1], "strict")) {
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
        count_and_time();
        syscall(SYS_exit, read(0, &action, 1) + write(1, "done\n", 5));
    } else if (!strcmp(argv[1], "only")) {
        SHOW(filter_calls(SYS_write, SYS_exit_group, SECCOMP_RET_ALLOW, action));
        for (volatile int i = 0; i < 30000000; i++)
            ;
    } else if (filter_call(atoi(argv[3]), action)) {
        return 1;
    } else if (!strcmp(argv[1], "exec")) {
        execvpe(argv[4], argv + 4, copy);
    } else if (!strcmp(argv[1], "race")) {
        is_confined = 1;
        pthread_join(racer, NULL);
        after(50);
    } else {
        if (argc > 4)
            after(200);
        else
            use_wrappers();
    }
    return 0;
}
