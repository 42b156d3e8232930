/* Counts the instructions of some of a sampler's handlers with x86-64's trap flag, which needs no
 * hardware counter. Prints their mean at exit. */
#include "wrapped_handler.h"

#include <stdio.h>
#include <stdlib.h>

/* Stepping is slow, so most handlers are let go after their first steps. Those hold each back alike
 * from its look at the time, and the sampler sees its ticks come as evenly as ever. */
enum { FIRST_STEPS = 140, LEAST_APART = 16, MOST_COUNTED = 64, TRAP_FLAG = 0x100 };

static long total, counted, ticks_to_next = 2 * LEAST_APART;
static volatile long steps;

static void count_step(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    if (++steps == FIRST_STEPS && ticks_to_next)
        ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

static void stepping(int signal, siginfo_t *info, void *context)
{
    static unsigned seed = 1;
    const signal_bits trap = SIGNAL_BIT(SIGTRAP);

    if (counted == MOST_COUNTED) {
        sampler(signal, info, context);
        return;
    }
    steps = 0;
    SYS(rt_sigprocmask, SIG_UNBLOCK, &trap, NULL, sizeof trap);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    sampler(signal, info, context);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
    if (ticks_to_next--)
        return;
    total += steps;
    counted++;
    ticks_to_next = LEAST_APART + rand_r(&seed) % LEAST_APART;
}

__attribute__((constructor)) static void start(void)
{
    struct kernel_action action = wrap_handler(stepping);

    action.handler = count_step;
    SYS(rt_sigaction, SIGTRAP, &action, NULL, sizeof action.mask);
}

__attribute__((destructor)) static void stop(void)
{
    fprintf(stderr, "handler %ld instructions, %ld samples\n", counted ? total / counted : 0,
            counted);
}
