/* Runs the case that its first argument names. test_truths.py says what each must show. */
#include "filters.h"
#include "host.h"

#include <gmonprof.h>
#include <poll.h>
#include <sys/mman.h>

static char **arguments;

BURNER(hot)
BURNER(hidden)
BURNER(serve)

static void wait_for(const char *file)
{
    while (access(file, F_OK) != 0)
        usleep(1000);
}

static void announce(const char *file)
{
    close(creat(file, 0600));
}

__attribute__((noipa)) static void hang(int ms)
{
    poll(NULL, 0, ms);
    KEEP_FRAME();
}

static void hangs(void)
{
    announce("ready");
    hang(-1);
}

static void waits_across_a_resume(void)
{
    announce("ready");
    hang(1500);
}

static void *brief(void *unused)
{
    hot(0.2);
    return unused;
}

static void many_threads(void)
{
    for (int i = 0; i < 1000; i++)
        run_threads(1, brief);
}

static void exec_chain(void)
{
    char left[16];

    hot(2);
    snprintf(left, sizeof left, "%d", atoi(arguments[2]) - 1);
    if (atoi(arguments[2]))
        execl(arguments[0], arguments[0], arguments[1], left, (char *)NULL);
}

static void sleeps_then_works(void)
{
    hang(500);
    hot(100);
}

static void counted(const char *name, void (*work)(double))
{
    GMON_BLOCK_BEGIN(request, "request");
    work(100);
    GMON_BLOCK_END(request);
    announce(name);
}

/* Each worker has one request while it is paused, one when it is resumed, and one paused again. */
static void run_workers(void (*pause)(void), void (*resume)(void))
{
    static const char *const done[][3] = {{"a0", "a1", "a2"}, {"b0", "b1", "b2"}};

    for (int i = 0; i < 2; i++)
        if (fork() == 0) {
            counted(done[i][0], hidden);
            wait_for("resumed");
            counted(done[i][1], serve);
            wait_for("paused");
            counted(done[i][2], hidden);
            exit(0);
        }
    wait_for("a0");
    wait_for("b0");
    resume();
    announce("resumed");
    wait_for("a1");
    wait_for("b1");
    pause();
    announce("paused");
    while (wait(NULL) > 0)
        ;
}

static void await_resume(void)
{
    announce("ready");
    wait_for("told to resume");
}

static void await_pause(void)
{
    announce("served");
    wait_for("told to pause");
}

static void workers_told_from_outside(void)
{
    run_workers(await_pause, await_resume);
}

static void pause_all(void)
{
    gmon_pause();
}

static void resume_all(void)
{
    gmon_resume();
}

static void workers_told_by_the_api(void)
{
    run_workers(pause_all, resume_all);
}

static void pace(int frames)
{
    struct timespec next;

    clock_gettime(CLOCK_MONOTONIC, &next);
    while (frames--) {
        next.tv_sec += (next.tv_nsec += 20000000) / 1000000000;
        next.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        hot(5);
    }
}

static void paced(void)
{
    pace(75);
}

static void paced_into_a_sandbox(void)
{
    pace(30);
    SHOW(filter_calls(SYS_perf_event_open, SYS_ioctl, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW));
    pace(40);
}

static void paced_with_signals_blocked(void)
{
    const unsigned long all = ~0UL;
    unsigned long before = 0;
    char status[4096] = "";

    pace(30);
    /* A raw call, which nothing can soften. */
    long (*raw)(long, ...) = (long (*)(long, ...))dlsym(dlopen("libc.so.6", RTLD_NOW), "syscall");
    raw(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    for (int i = 0; i < 2; i++) {
        int file = open("/proc/self/status", O_RDONLY);
        if (read(file, status, sizeof status - 1) > 0)
            printf("%d\n", atoi(strstr(status, "SigQ:") + strlen("SigQ:")));
        hot(i ? 0 : 1000);
    }
    raw(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
}

__attribute__((noipa)) static long branch(unsigned long path, int depth)
{
    long sum = 0;

    if (!depth)
        hot(1);
    else if (path & 1)
        sum = branch(path >> 1, depth - 1) + 1;
    else
        sum = branch(path >> 1, depth - 1) * 3;
    KEEP_FRAME();
    return sum;
}

static void ever_new_stacks(void)
{
    FOR_CPU_MS (atoi(arguments[2]))
        branch((unsigned long)random(), 200);
}

#define CASE(name)                                                                                 \
    if (!strcmp(arguments[1], #name))                                                              \
    return name(), 0

int main(int count, char **all)
{
    arguments = all;
    if (count < 2)
        return 2;
    CASE(hangs);
    CASE(waits_across_a_resume);
    CASE(many_threads);
    CASE(exec_chain);
    CASE(sleeps_then_works);
    CASE(workers_told_from_outside);
    CASE(workers_told_by_the_api);
    CASE(paced);
    CASE(paced_into_a_sandbox);
    CASE(paced_with_signals_blocked);
    CASE(ever_new_stacks);
    return 2;
}
