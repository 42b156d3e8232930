/* Measures the time that a sampler takes from its host, from inside the host.
 *
 * Spins on the clock 32 frames deep, adds up the gaps between readings in each 20 ms window, and
 * prints the lower quartile of the windows, in microseconds lost per second. Less a bare run's
 * figure, this resolves far smaller overheads than end-to-end timing does.
 *
 * With the argument "signals" it instead sends itself the signal that ITIMER_PROF would, from the
 * same depth, and prints the nanoseconds that one takes. A number adds that many frames.
 *
 * Built with CHANGING, it spins under three libraries instead. Its way through them changes each
 * millisecond, so no sample has a return address there in common with the one before. */
#include "chain.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { WINDOWS = 12, WINDOW_NS = 20000000, SHORTEST_GAP_NS = 1500, SIGNALS = 2000 };
enum { VISIT_NS = 50000, PATH_NS = 1000000 };

static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static long lost, last_reading;

__attribute__((always_inline)) static inline void add_up_gaps(long end)
{
    while (last_reading < end) {
        for (volatile int i = 0; i < 30; i++)
            continue;
        long now = now_ns();
        if (now - last_reading > SHORTEST_GAP_NS)
            lost += now - last_reading;
        last_reading = now;
    }
}

#ifdef CHANGING
static void visit(void)
{
    add_up_gaps(last_reading + VISIT_NS);
}
#endif

__attribute__((noinline)) static long lost_per_second(void)
{
    long end = (last_reading = now_ns()) + WINDOW_NS;

    lost = 0;
#ifdef CHANGING
    while (last_reading < end)
        chain_first(27, (int)(last_reading / PATH_NS % PATHS), visit);
#endif
    add_up_gaps(end);
    return lost * 1000000 / WINDOW_NS;
}

__attribute__((noinline)) static long one_signal(void)
{
    siginfo_t info = {.si_signo = SIGPROF, .si_code = SI_KERNEL};
    long self = getpid();
    long start = now_ns();

    for (int i = 0; i < SIGNALS; i++)
        syscall(SYS_rt_tgsigqueueinfo, self, self, SIGPROF, &info);
    return (now_ns() - start) / SIGNALS;
}

__attribute__((noinline)) static long descend(int depth, long (*measure)(void))
{
    long result = depth ? descend(depth - 1, measure) : measure();
    __asm__ volatile("" ::: "memory");
    return result;
}

static int ascending(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(int argc, char **argv)
{
    long results[WINDOWS];
    int depth = 27 + (argc > 1 ? atoi(argv[1]) : 0);

    for (int i = 0; i < WINDOWS; i++)
        results[i] = descend(depth, argc > 1 && argv[1][0] == 's' ? one_signal : lost_per_second);
    qsort(results, WINDOWS, sizeof *results, ascending);
    printf("%ld\n", results[WINDOWS / 4]);
    return 0;
}
