/* Known times, for -finstrument-functions. Usage: timed SCENARIO.
 *
 * Times are elapsed ones, so each wait adds what it really took to a tally under a name, and the
 * tallies are printed for the test to compare with. */
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <pthread.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define TIMED extern "C" __attribute__((noinline))
#define UNTIMED __attribute__((no_instrument_function, noinline)) static

extern "C" void __cyg_profile_func_exit(void *function, void *call_site);

static volatile long sink;
static struct {
    const char *name;
    double seconds;
} tallies[16];

UNTIMED double now()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

UNTIMED void wait_ms(const char *name, double ms)
{
    double start = now(), end;
    int i = 0;
    while (tallies[i].name && tallies[i].name != name)
        i++;
    tallies[i].name = name;
    while ((end = now()) < start + ms / 1000)
        continue;
    tallies[i].seconds += end - start;
}

#define WAIT(ms) wait_ms(__func__, ms)

TIMED void inner(double ms)
{
    WAIT(ms);
}

TIMED void outer()
{
    WAIT(100);
    for (int i = 0; i < 10; i++)
        inner(i ? 10 : 110);
}

TIMED void recurse(int depth, double ms)
{
    if (ms > 0)
        WAIT(ms);
    depth ? recurse(depth - 1, ms) : inner(200);
    sink = sink + 1;
}

static jmp_buf landing;

TIMED void leaver(bool throws)
{
    WAIT(20);
    if (throws)
        throw 1;
    longjmp(landing, 1);
}

TIMED void passed(bool throws)
{
    leaver(throws);
    sink = sink + 1;
}

TIMED void catcher(bool throws)
{
    for (volatile int i = 0; i < 10; i = i + 1) {
        try {
            if (!setjmp(landing))
                passed(throws);
            WAIT(20);
        } catch (int) {
        }
        inner(20);
    }
}

static ucontext_t scheduler, contexts[2];

TIMED void yield(int id)
{
    swapcontext(&contexts[id], &scheduler);
}

TIMED void light()
{
    for (int i = 0; i < 10; i++) {
        WAIT(15);
        yield(0);
    }
}

TIMED void heavy()
{
    for (int i = 0; i < 10; i++) {
        inner(30);
        yield(1);
    }
}

TIMED void schedule()
{
    static char stacks[2][1 << 16];
    for (int id = 0; id < 2; id++) {
        getcontext(&contexts[id]);
        contexts[id].uc_stack.ss_sp = stacks[id];
        contexts[id].uc_stack.ss_size = sizeof stacks[id];
        contexts[id].uc_link = &scheduler;
        makecontext(&contexts[id], id ? heavy : light, 0);
    }
    for (int i = 0; i < 22; i++) {
        swapcontext(&scheduler, &contexts[i % 2]);
        WAIT(8);
    }
}

TIMED void tiny()
{
    sink = sink + 1;
}

static volatile long handled;

TIMED void handler(int)
{
    itimerval next = {{0, 0}, {0, 1000}};
    WAIT(2);
    tiny();
    handled = handled + 1;
    if (handled < 200)
        setitimer(ITIMER_REAL, &next, nullptr);
}

TIMED void interrupted(int flags)
{
    static char stack[1 << 16];
    stack_t alternate = {stack, 0, sizeof stack};
    struct sigaction action = {};
    long calls = 0;
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaltstack(&alternate, nullptr);
    sigaction(SIGALRM, &action, nullptr);
    for (raise(SIGALRM); handled < 200; calls++)
        tiny();
    printf("tiny_calls %ld\n", calls + handled);
}

TIMED void *worker(void *unused)
{
    for (int i = 0; i < 500000; i++)
        tiny();
    pthread_exit(unused);
}

UNTIMED void print_tallies()
{
    for (int i = 0; tallies[i].name; i++)
        printf("%s %.6f\n", tallies[i].name, tallies[i].seconds);
    fflush(stdout);
}

TIMED void dies()
{
    outer();
    print_tallies();
    raise(SIGKILL);
}

TIMED void unmatched()
{
    for (int i = 0; i < 100; i++)
        __cyg_profile_func_exit((void *)tiny, nullptr);
    outer();
}

#define IS(name) (!strcmp(argv[argc - 1], name))

int main(int argc, char **argv)
{
    pthread_t threads[4];

    if (IS("plain") || IS("unmatched"))
        IS("plain") ? outer() : unmatched();
    if (IS("recursion") || IS("deep"))
        IS("deep") ? recurse(50000, 0) : recurse(19, 10);
    if (IS("longjmp") || IS("exception"))
        catcher(IS("exception"));
    if (IS("coroutines"))
        schedule();
    if (IS("signals") || IS("altstack"))
        interrupted(IS("altstack") ? SA_ONSTACK : 0);
    if (IS("killed"))
        dies();
    for (int i = 0; IS("threads") && i < 8; i++)
        i < 4 ? pthread_create(&threads[i], nullptr, worker, nullptr)
              : pthread_join(threads[i - 4], nullptr);
    print_tallies();
    return 0;
}
