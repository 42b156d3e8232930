/* The timer of a program that has given none. A SysTick that the program has started is left as it
 * is, and samples then come at its ticks. */
#include "exception.h"
#include "schedule.h"

#include "gmon_cortex_m.h"

#pragma weak gmon_systick_hook
#pragma weak gmon_systick_with_stack

struct systick {
    uint32_t control;
    uint32_t reload;
    uint32_t value;
};

#define SYSTICK ((volatile struct systick *)0xe000e010)
#define INTERRUPT_STATE (*(volatile uint32_t *)0xe000ed04)

enum {
    RUNS = 1,
    INTERRUPTS = 2,
    COUNTS_PROCESSOR_CYCLES = 4,
    CLEAR_PENDING = 1 << 25,
    IS_PENDING = 1 << 26,
    HIGHEST_COUNT = (1 << 24) - 1,
    OUR_RELOAD = HIGHEST_COUNT - 2, /* nearly a full circle, and no value that a program picks */
};

static struct systick before;

void SysTick_Handler(void);
void gmon_systick(const uint32_t *frame, uint32_t exception_return, uint32_t r7);

/* The counter takes the reload value a cycle after it is cleared. */
GMON_ALWAYS_INLINE void count_down_from(uint32_t ticks)
{
    SYSTICK->reload = ticks;
    SYSTICK->value = 0;
    while (!SYSTICK->value)
        continue;
    SYSTICK->reload = OUR_RELOAD;
}

GMON_ALWAYS_INLINE uint32_t read_delay(void)
{
    return -SYSTICK->value & HIGHEST_COUNT;
}

static void restart(uint32_t ticks)
{
    if (SYSTICK->reload != OUR_RELOAD) {
        before.control = SYSTICK->control;
        before.reload = SYSTICK->reload;
        if (before.control & RUNS && before.control & INTERRUPTS)
            return;
        SYSTICK->reload = OUR_RELOAD;
        SYSTICK->control = RUNS | INTERRUPTS | COUNTS_PROCESSOR_CYCLES;
    }
    count_down_from(ticks);
    INTERRUPT_STATE = CLEAR_PENDING;
}

__attribute__((noinline)) int32_t gmon_systick_slowly(const uint32_t *frame)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t elapsed = SYSTICK->reload + 1;
    uint32_t link = frame[GMON_FRAME_LR];
    uint32_t pc = frame[GMON_FRAME_PC];
    uint32_t landmark = 0;
    uint32_t count = 0;

    if (elapsed == OUR_RELOAD + 1) {
        uint32_t delay = read_delay();
        elapsed = profiler->wait + delay;
        restart(profiler->wait = gmon_schedule_next(delay, &count));
        landmark = gmon_judge_delay(delay);
    } else {
        if (SYSTICK->control & COUNTS_PROCESSOR_CYCLES)
            profiler->header->rate = profiler->settings.rate =
                profiler->settings.timer_hz / elapsed;
        profiler->header->first_tick_place = GMON_SHARED_TICK;
        count = 1;
    }
    profiler->restarted_at += elapsed;
    for (uint32_t left = count; left; left--)
        gmon_sample(landmark ? landmark : pc, landmark ? pc : link);
    return landmark ? -(int32_t)count : (int32_t)count;
}

/* gmon_tick, cut down to fit the limits on code and instructions. */
__attribute__((used)) void gmon_systick(const uint32_t *frame, uint32_t exception_return,
                                        uint32_t r7)
{
    struct gmon_profiler *profiler = &gmon_profiler;

    __asm__ volatile("cpsid i" : : : "memory");
    uint32_t delay = read_delay();
    if (__builtin_expect(delay < profiler->quick_delays && SYSTICK->reload == OUR_RELOAD, 1)) {
        profiler->restarted_at += profiler->wait + delay;
        count_down_from(profiler->wait = gmon_next_period() - delay);
        gmon_sample(frame[GMON_FRAME_PC], frame[GMON_FRAME_LR]);
    } else if (profiler->mode != GMON_OFF) {
        if (profiler->stacks)
            gmon_systick_with_stack(frame, exception_return, r7);
        else
            gmon_systick_slowly(frame);
    }
    __asm__ volatile("cpsie i" : : : "memory");
    if (gmon_systick_hook)
        gmon_systick_hook();
}

__attribute__((naked)) void SysTick_Handler(void)
{
    GMON_ENTER_WITH_FRAME(gmon_systick);
}

/* The names in picolibc's and libopencm3's vector tables. */
void arm_systick_isr(void) __attribute__((alias("SysTick_Handler"), naked));
void sys_tick_handler(void) __attribute__((alias("SysTick_Handler"), naked));

static uint32_t elapsed(void)
{
    uint32_t reload = SYSTICK->reload;
    uint32_t value = SYSTICK->value;

    if (reload == OUR_RELOAD)
        return (gmon_profiler.wait - value) & HIGHEST_COUNT;
    return INTERRUPT_STATE & IS_PENDING ? 2 * reload - SYSTICK->value : reload - value;
}

static void stop(void)
{
    if (SYSTICK->reload != OUR_RELOAD)
        return;
    SYSTICK->control = before.control;
    SYSTICK->reload = before.reload;
    SYSTICK->value = 0;
}

const struct gmon_timer gmon_timer = {restart, elapsed, stop, HIGHEST_COUNT};
