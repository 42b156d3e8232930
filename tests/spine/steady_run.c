/* Gives source/steady_run.c a thread's ticks. Each line of input is the time from the last one and
 * how much of that the thread ran, in microseconds, and whether it slept. Each line of output is
 * the true CPU time, what the tick was given, whether that was predicted, and the doubtful time. */
#include "source/steady_run.h"

#include <stdio.h>
#include <stdlib.h>

uint64_t settings_period_ns;
static uint64_t tick_period, doubtful;
static int has_slept;

uint64_t kernel_tick_period(void);
bool lockstep_may_have_slept(const struct thread *thread);

uint64_t kernel_tick_period(void)
{
    return tick_period;
}

bool lockstep_may_have_slept(const struct thread *thread)
{
    (void)thread;
    return has_slept;
}

void sampler_doubt(struct thread *thread, uint64_t time)
{
    (void)thread;
    doubtful += time;
}

extern char __start_thread_parts[];

/* Takes the kernel's period and the sampler's. */
int main(int argc, char **argv)
{
    static max_align_t parts[64];
    struct thread thread = {.to_thread_parts = (uintptr_t)parts - (uintptr_t)__start_thread_parts};
    uint64_t time = NS_PER_SECOND, cpu_time = 0, elapsed = 0, ran = 0;

    tick_period = 1000 * strtoul(argv[argc - 2], NULL, 10);
    settings_period_ns = 1000 * strtoul(argv[argc - 1], NULL, 10);
    while (scanf("%lu %lu %d", &elapsed, &ran, &has_slept) == 3) {
        struct tick tick = {.time = time += 1000 * elapsed};
        cpu_time += 1000 * ran;
        if (!steady_run_predict(&thread, &tick)) {
            tick.now = cpu_time;
            steady_run_measure(&thread, &tick);
        }
        printf("%lu %lu %d %lu\n", cpu_time / 1000, tick.now / 1000, tick.is_predicted,
               doubtful / 1000);
    }
}
