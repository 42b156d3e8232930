/* Usage: call_bound THREADS. Each makes 18 million calls; prints the CPU nanoseconds for one. */
#include "host.h"

enum { BATCH = 6000000, CALLS = 3 * BATCH };

static double thread_ms[2];

__attribute__((noipa)) long first(long value)
{
    return value + 1;
}

__attribute__((noipa)) long second(long value)
{
    return value ^ 5;
}

__attribute__((noipa)) long both(long value)
{
    return first(value) + second(value);
}

static void *work(void *index)
{
    double start = thread_cpu_ms();
    long sum = 0;

    for (long i = 0; i < BATCH; i++)
        sum += both(i);
    thread_ms[(long)index] = thread_cpu_ms() - start;
    return (void *)sum;
}

int main(int argc, char **argv)
{
    int threads = argv[argc - 1][0] == '2' ? 2 : 1;

    run_threads(threads, work);
    printf("%f\n", (thread_ms[0] + thread_ms[1]) / threads * 1e6 / CALLS);
    return 0;
}
