/* Programs of many shapes, which measure how their CPU time divides among three parts.
 *
 * usage: shapes rate                   prints the turns of the loop that take a millisecond
 *        shapes SHAPE TURNS SEED COUNT PERIOD-NS US US US
 *
 * A round runs the parts for about those microseconds each. The truth goes to standard output, in
 * nanoseconds, as a line for each process. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

enum { PARTS = 3, THREADS = 3, BYTES_PER_US = 300, US_PER_SHORT_CALLS = 4 };

static const long SECOND = 1000000000;

static long turns_per_ms, count, period, lengths[PARTS];
static _Atomic long truth[PARTS];
static _Atomic long seed;
static int random_bytes = -1; /* if it is open, the first two parts are in the kernel */
static volatile long sink;

static long now(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static double chance(void)
{
    unsigned long bits = (unsigned long)++seed * 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
    return (double)((bits ^ bits >> 32) % 1000000) / 1e6;
}

KEEP static void spin(long turns)
{
    unsigned long value = (unsigned long)turns;

    for (long i = 0; i < turns; i++)
        value = value * value + 3;
    sink = (long)value;
}

static void spin_for(long us)
{
    spin(us * turns_per_ms / 1000);
}

KEEP static void one_long_call(long us)
{
    static char bytes[1 << 22];

    sink = read(random_bytes, bytes, (size_t)(us * BYTES_PER_US) % sizeof bytes);
}

KEEP static void many_short_calls(long us)
{
    for (long i = 0; i < us / US_PER_SHORT_CALLS; i++)
        sink = access("/", F_OK) + access("/", F_OK);
}

/* Each reads the clock itself, so that all its time is under its name. */
#define PART(name, in_kernel)                                                                      \
    KEEP long name(long us)                                                                        \
    {                                                                                              \
        (random_bytes >= 0 ? (in_kernel) : spin_for)(us);                                          \
        long end = now(CLOCK_THREAD_CPUTIME_ID);                                                   \
        sink = end;                                                                                \
        return end;                                                                                \
    }

PART(part_0, one_long_call)
PART(part_1, many_short_calls)
PART(part_2, spin_for)

/* Each part's length varies by up to `spread` of itself. */
static void run_round(double spread)
{
    static long (*const parts[])(long) = {part_0, part_1, part_2};
    long start = now(CLOCK_THREAD_CPUTIME_ID);

    for (int i = 0; i < PARTS; i++) {
        long end = parts[i]((long)((double)lengths[i] * (1 + spread * (2 * chance() - 1))));
        truth[i] += end - start;
        start = end;
    }
}

static void sleep_until(long time)
{
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){time / SECOND, time % SECOND}, NULL);
}

static void *steady(void *unused)
{
    for (long i = 0; i < count; i++)
        run_round(0.9);
    return unused;
}

static void *one_round(void *unused)
{
    run_round(0.3);
    return unused;
}

static void pace(void (*frame)(void))
{
    long next = now(CLOCK_MONOTONIC) + (long)(chance() * (double)period);

    for (long i = 0; i < count; i++, next += period) {
        sleep_until(next);
        frame();
    }
}

static void even_frame(void)
{
    run_round(0.02);
}

static void *bursty(void *unused)
{
    for (long i = 0; i < count; i++) {
        sleep_until(now(CLOCK_MONOTONIC) + (long)(2 * chance() * (double)period));
        run_round(0.9);
    }
    return unused;
}

static pthread_barrier_t frame_start;

static void start_frame(void)
{
    pthread_barrier_wait(&frame_start);
}

static void *worker(void *unused)
{
    for (long i = 0; i < count; i++) {
        start_frame();
        even_frame();
    }
    return unused;
}

static void drive_workers(void)
{
    pthread_t thread;

    pthread_barrier_init(&frame_start, NULL, 2);
    pthread_create(&thread, NULL, worker, NULL);
    pace(start_frame);
    pthread_join(thread, NULL);
}

static void run_threads(int at_once, void *(*routine)(void *))
{
    pthread_t threads[THREADS];

    for (int i = 0; i < at_once; i++)
        pthread_create(&threads[i], NULL, routine, NULL);
    for (int i = 0; i < at_once; i++)
        pthread_join(threads[i], NULL);
}

static void run_process(char **arguments)
{
    char own_seed[24];

    snprintf(own_seed, sizeof own_seed, "%ld", atomic_fetch_add(&seed, PARTS) + PARTS);
    arguments[1] = "once";
    arguments[3] = own_seed;
    if (fork() == 0) {
        execv(arguments[0], arguments);
        _exit(1);
    }
    wait(NULL);
}

static int run(const char *shape, char **arguments)
{
    if (strstr(shape, "calls"))
        random_bytes = open("/dev/urandom", O_RDONLY);
    if (!strcmp(shape, "steady") || !strcmp(shape, "calls"))
        steady(NULL);
    else if (!strcmp(shape, "paced") || !strcmp(shape, "paced-calls"))
        pace(even_frame);
    else if (!strcmp(shape, "bursty"))
        bursty(NULL);
    else if (!strcmp(shape, "threads"))
        run_threads(THREADS, steady);
    else if (!strcmp(shape, "workers"))
        drive_workers();
    else if (!strcmp(shape, "once"))
        one_round(NULL);
    else if (!strcmp(shape, "short-threads"))
        for (long i = 0; i < count; i++)
            run_threads(1, one_round);
    else if (!strcmp(shape, "short-processes"))
        for (long i = 0; i < count; i++)
            run_process(arguments);
    else
        return 2;
    printf("%ld %ld %ld\n", truth[0], truth[1], truth[2]);
    return 0;
}

int main(int argument_count, char **arguments)
{
    enum { TURNS = 50000000, ARGUMENTS = 6 + PARTS };

    if (argument_count != ARGUMENTS) {
        long start = now(CLOCK_THREAD_CPUTIME_ID);
        spin(TURNS);
        printf("%ld\n", TURNS * 1000000L / (now(CLOCK_THREAD_CPUTIME_ID) - start));
        return 0;
    }
    turns_per_ms = atol(arguments[2]);
    seed = atol(arguments[3]);
    count = atol(arguments[4]);
    period = atol(arguments[5]);
    for (int i = 0; i < PARTS; i++)
        lengths[i] = atol(arguments[6 + i]);
    return run(arguments[1], arguments);
}
