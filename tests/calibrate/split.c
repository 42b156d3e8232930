/* Gives kernel_share.c five minutes of made-up firings and ticks, and prints the percentage that it
 * leaves in user code. Arguments: the percentage of firings, and of ticks, that land there; and
 * that of ticks that land in a firing's signal. */
#include "process/thread.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t user_time, kernel_time;
static struct thread only_thread;

/* The file below forbids stdio from there on. */
static int show(double percent)
{
    return printf("%f\n", percent) < 0;
}

static uint64_t read_ticks(clockid_t clock)
{
    return user_time + (clock == thread_cpu_clock(&only_thread, TICKED_TIME) ? kernel_time : 0);
}

#define sys_clock read_ticks
#include "source/kernel_share.c" /* NOLINT(bugprone-suspicious-include) */

enum { PERIOD_NS = 200000, TICK_NS = 4000000, SECONDS = 300 };

THREAD_LOCAL struct thread *this_thread;
uint64_t settings_period_ns = PERIOD_NS;

uint64_t kernel_tick_period(void)
{
    return TICK_NS;
}

uint64_t cpu_timer_take_worth(struct thread *thread)
{
    (void)thread;
    return 0;
}

void sampler_give_up(struct thread *thread, uint64_t weight)
{
}

void sampler_doubt(struct thread *thread, uint64_t time)
{
}

int main(int argc, char **argv)
{
    uint64_t kept = 0;
    unsigned seed = 1;

    if (argc < 4)
        return 2;
    for (uint64_t now = PERIOD_NS; now <= SECONDS * NS_PER_SECOND; now += PERIOD_NS) {
        struct tick firing = {.now = now, .worth = PERIOD_NS};
        if (rand_r(&seed) % 100 < atoi(argv[1])) {
            kernel_share_on_firing(&only_thread, &firing, 0);
            kept += firing.worth;
        }
        if (now % TICK_NS)
            continue;
        bool is_in_our_signal = rand_r(&seed) % 100 < atoi(argv[3]);
        bool is_in_user_code = !is_in_our_signal && rand_r(&seed) % 100 < atoi(argv[2]);
        *(is_in_user_code ? &user_time : &kernel_time) += TICK_NS;
        kernel_share_on_tick(&only_thread, now, is_in_our_signal);
    }
    return show(100.0 * (double)kept / NS_PER_SECOND / SECONDS);
}
