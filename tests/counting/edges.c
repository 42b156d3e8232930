/* Awkward cases for -finstrument-functions and blocks. Usage: edges SCENARIO.
 *
 * Times are elapsed ones, so a scenario prints the totals that it measured for itself. */
#include <alloca.h>
#include <gmonprof.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define TIMED __attribute__((noinline)) static
#define UNTIMED __attribute__((no_instrument_function, noinline)) static

static volatile long sink;
static volatile int is_done;
static sem_t begun;
static sem_t released;

UNTIMED double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

UNTIMED double rest(unsigned ms)
{
    double end = now() + ms / 1000.0;
    double start = now();

    while (now() < end)
        usleep(1000);
    return now() - start;
}

UNTIMED void expect(const char *name, double seconds)
{
    printf("%s %.6f\n", name, seconds);
}

TIMED void tiny(void)
{
    sink = sink + 1;
}

TIMED void *waiter(void *unused)
{
    GMON_BLOCK("waiting");
    sem_post(&begun);
    while (sem_wait(&released))
        continue;
    return unused;
}

TIMED void *spinner(void *unused)
{
    while (!is_done) {
        tiny();
        for (int i = 0; i < 1000; i++) /* or its time would be within the hooks' error */
            sink = sink + 1;
    }
    return unused;
}

/* The waiter runs no hook from before the pause or reset until after it. */
UNTIMED void control(const char *how)
{
    pthread_t thread;

    pthread_create(&thread, NULL, waiter, NULL);
    while (sem_wait(&begun))
        continue;
    double start = now();
    rest(300);
    if (!strcmp(how, "reset")) {
        gmon_reset();
        start = now();
    } else {
        gmon_pause();
        start += rest(300);
        gmon_resume();
    }
    rest(200);
    gmon_pause();
    expect("waiter", now() - start);
    expect("waiting", now() - start);
    sem_post(&released);
    pthread_join(thread, NULL);
}

UNTIMED void reset_while_busy(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, spinner, NULL);
    for (int i = 0; i < 20; i++) {
        rest(i == 19 ? 400 : 10);
        gmon_stop(i % 2 ? "level.out" : NULL);
        gmon_start();
    }
    double start = now();
    rest(50);
    is_done = 1;
    pthread_join(thread, NULL);
    expect("spinner", now() - start);
}

UNTIMED void reset_open_block(void)
{
    GMON_BLOCK("kept");
    GMON_BLOCK("forgotten");
    double before = rest(200);
    gmon_trace_reset("forgotten");
    double after = rest(200);
    expect("kept", before + after);
    expect("forgotten", after);
}

static ucontext_t scheduler;
static ucontext_t coroutine;
static double in_coroutine;

TIMED void large_frame(void)
{
    volatile unsigned char buffer[20000];

    buffer[0] = 1;
    in_coroutine += rest(100);
    swapcontext(&coroutine, &scheduler);
    sink = buffer[0];
}

TIMED void routine(void)
{
    large_frame();
    expect("large_frame", in_coroutine);
    expect("routine", in_coroutine + rest(100));
}

TIMED void schedule(void)
{
    static char stack[1 << 16];

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, routine, 0);
    swapcontext(&scheduler, &coroutine);
    swapcontext(&scheduler, &coroutine);
    expect("schedule", rest(100));
}

TIMED double pong(int depth);

TIMED double ping(int depth)
{
    if (depth == 1)
        *(volatile char *)alloca(100 + (size_t)sink) = 1;
    double inner = depth ? pong(depth - 1) : 0;
    return inner + rest(depth == 3 ? 0 : 100);
}

TIMED double pong(int depth)
{
    return ping(depth);
}

static sigjmp_buf landing;
static volatile int jumps;

TIMED void jumper(int number)
{
    jumps = jumps + 1;
    siglongjmp(landing, number);
}

TIMED void afterwards(void)
{
    expect("afterwards", rest(100));
}

TIMED void interrupted(void)
{
    signal(SIGALRM, jumper);
    sigsetjmp(landing, 1);
    if (jumps < 200) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
        spinner(NULL);
    }
    afterwards();
}

int main(int argc, char **argv)
{
    const char *scenario = argv[argc - 1];

    sem_init(&begun, 0, 0);
    sem_init(&released, 0, 0);
    if (!strcmp(scenario, "reset") || !strcmp(scenario, "pause"))
        control(scenario);
    if (!strcmp(scenario, "busy"))
        reset_while_busy();
    if (!strcmp(scenario, "open_block"))
        reset_open_block();
    if (!strcmp(scenario, "large_frame"))
        schedule();
    if (!strcmp(scenario, "alloca"))
        expect("pong", ping(3));
    if (!strcmp(scenario, "siglongjmp"))
        interrupted();
    return 0;
}
