/* A preload, placed before a sampler's, that times that sampler's SIGPROF handler and prints the
 * mean in nanoseconds at exit. It uses raw system calls so that the sampler does not notice. */
#include "os/arch.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

static struct {
    signal_handler handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} action;

static signal_handler sampler;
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
    arch_syscall(SYS_rt_sigaction, SIGPROF, 0, (long)&action, sizeof action.mask, 0, 0);
    sampler = action.handler;
    action.handler = timed;
    arch_syscall(SYS_rt_sigaction, SIGPROF, (long)&action, 0, sizeof action.mask, 0, 0);
}

__attribute__((destructor)) static void stop(void)
{
    fprintf(stderr, "handler %ld ns, %ld samples\n", samples ? total_ns / samples : 0, samples);
}
