/* Firmware with a tick of its own, which starts work that takes 40% of the time. With OWN_TIMER, it
 * gives the profiler another timer. */
#include "mps2.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)
#define ENABLED_INTERRUPTS (*(volatile uint32_t *)0xe000e100)
#define NOT_PENDING (*(volatile uint32_t *)0xe000e280)
#define SYSTEM_PRIORITIES (*(volatile uint32_t *)0xe000ed20)
#define VECTOR_TABLE (*(volatile uint32_t *)0xe000ed08)
#define TIMER ((volatile uint32_t *)0x40000000)
#define STOPWATCH ((volatile uint32_t *)0x40001000)

enum { CONTROL, VALUE, RELOAD, ACKNOWLEDGE };
enum { TICK = MPS2_HZ / 500, TICKS = 2000, TIMER_IRQ = 8, SYSTICK_VECTOR = 15, FIRST_IRQ = 16 };

#ifndef BUFFER_SIZE
#define BUFFER_SIZE 4096
#endif
#define KEPT __attribute__((noinline)) static

static volatile unsigned ticks;
static uint32_t worst_jitter;

__attribute__((always_inline)) static inline void spend(uint32_t cycles)
{
    for (uint32_t start = STOPWATCH[VALUE]; start - STOPWATCH[VALUE] < cycles;)
        __asm__ volatile(".rept 50\n\tnop\n\t.endr"); /* QEMU is slow to read a device */
}

KEPT void in_handler(void)
{
    spend(TICK / 10);
}

KEPT void woken(void)
{
    spend(TICK * 4 / 10);
}

KEPT void masked(void)
{
    __asm__ volatile("cpsid i");
    spend(TICK * 2 / 10);
    __asm__ volatile("cpsie i\n\tisb\n\tnop");
}

KEPT void idle(unsigned seen)
{
    while (ticks == seen)
        continue;
}

/* By where in its period the counter is, so that being served late does not count. */
static void on_tick(void)
{
    static uint32_t last;
    uint32_t due = STOPWATCH[VALUE] + (SYSTICK[1] - SYSTICK[2]);
    uint32_t jitter = last - due > TICK ? last - due - TICK : TICK - (last - due);

    worst_jitter = ticks && jitter > worst_jitter ? jitter : worst_jitter;
    last = due;
    in_handler();
    ticks++;
}

#ifdef OWN_TIMER
static uint32_t restarted_with;

static void restart(uint32_t count)
{
    TIMER[RELOAD] = UINT32_MAX;
    TIMER[VALUE] = restarted_with = count;
    TIMER[CONTROL] = 9;
    TIMER[ACKNOWLEDGE] = 1;
    NOT_PENDING = ENABLED_INTERRUPTS = 1 << TIMER_IRQ;
}

static uint32_t elapsed(void)
{
    return restarted_with - TIMER[VALUE];
}

static void stop(void)
{
    TIMER[CONTROL] = 0;
    TIMER[ACKNOWLEDGE] = 1;
    NOT_PENDING = 1 << TIMER_IRQ;
}

const struct gmon_timer gmon_timer = {restart, elapsed, stop, UINT32_MAX};

void TIMER0_Handler(void);
GMON_TIMER_HANDLER(TIMER0_Handler);

void SysTick_Handler(void); /* so the link fails if the port has one too */
void SysTick_Handler(void)
{
    on_tick();
}

static void route_interrupts(void)
{
    static uint32_t vectors[64] __attribute__((aligned(256)));

    for (int i = 0; i < FIRST_IRQ; i++)
        vectors[i] = ((volatile uint32_t *)VECTOR_TABLE)[i];
    vectors[SYSTICK_VECTOR] = (uint32_t)SysTick_Handler;
    vectors[FIRST_IRQ + TIMER_IRQ] = (uint32_t)TIMER0_Handler;
    VECTOR_TABLE = (uint32_t)vectors;
    SYSTEM_PRIORITIES = 0xff000000;
}
#else
void gmon_systick_hook(void)
{
    on_tick();
}

static void route_interrupts(void)
{
}
#endif

static void start_tick(void)
{
    SYSTICK[0] = 0;
    SYSTICK[1] = TICK - 1;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
}

int main(void)
{
    static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];

    STOPWATCH[RELOAD] = UINT32_MAX;
    STOPWATCH[CONTROL] = 1;
    route_interrupts();
#ifndef TICK_STARTS_LATER
    start_tick();
#endif
    if (gmon_setup(&(struct gmon_settings){.buffer = buffer,
                                           .buffer_size = sizeof buffer,
                                           .timer_hz = MPS2_HZ,
                                           .console = board_print}) != 0)
        return 1;
#ifdef TICK_STARTS_LATER
    start_tick();
#endif
    gmon_start();
    while (ticks < TICKS) {
        unsigned seen = ticks;
        woken();
        masked();
        idle(seen);
    }
    int error = gmon_stop("gmon.out");
    gmon_shutdown();
    return error || worst_jitter > 20 || SYSTICK[1] != TICK - 1 || (SYSTICK[0] & 7) != 7;
}
