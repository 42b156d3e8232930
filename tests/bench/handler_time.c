/* Times a sampler's handler, and prints the mean in nanoseconds at exit. */
#include "wrapped_handler.h"

#include <stdio.h>

static long total_ns, samples;

static void timed(int signal, siginfo_t *info, void *context)
{
    struct timespec start, end;

    clock_gettime(CLOCK_MONOTONIC, &start);
    sampler(signal, info, context);
    clock_gettime(CLOCK_MONOTONIC, &end);
    total_ns += (end.tv_sec - start.tv_sec) * 1000000000L + end.tv_nsec - start.tv_nsec;
    samples++;
}

__attribute__((constructor)) static void start(void)
{
    wrap_handler(timed);
}

__attribute__((destructor)) static void stop(void)
{
    fprintf(stderr, "handler %ld ns, %ld samples\n", samples ? total_ns / samples : 0, samples);
}
