/* Samples from SysTick, which is also the clock: not every core has a cycle counter. */
#include "profiler.h"

#include "gmon_cortex_m.h"

#pragma weak gmon_systick_hook

struct systick {
    uint32_t control;
    uint32_t reload;
    uint32_t value;
};

#define SYSTICK ((volatile struct systick *)0xe000e010)
#define INTERRUPT_STATE (*(volatile uint32_t *)0xe000ed04)

enum {
    COUNT_PROCESSOR_CYCLES_AND_INTERRUPT = 7,
    IS_PENDING = 1 << 26,
    LONGEST_PERIOD = 1 << 24,
    FRAME_LR = 5,
    FRAME_PC = 6,
};

static struct {
    uint64_t period_end; /* of the one that is being counted down */
    bool is_ours;
    uint32_t old_control;
    uint32_t old_reload;
} timer;

void SysTick_Handler(void);
void gmon_systick(const uint32_t *frame);

/* The counter has already taken the reload value, so the new one is for the period after this. */
__attribute__((used)) void gmon_systick(const uint32_t *frame)
{
    if (timer.is_ours) {
        uint32_t mask = gmon_port_mask();
        timer.period_end += SYSTICK->reload + 1;
        SYSTICK->reload = gmon_next_period() - 1;
        gmon_sample(frame[FRAME_PC], frame[FRAME_LR]);
        gmon_port_unmask(mask);
    }
    if (gmon_systick_hook)
        gmon_systick_hook();
}

/* Bit 2 of lr says which stack has the exception frame. */
__attribute__((naked)) void SysTick_Handler(void)
{
    __asm__(".syntax unified\n\t"
            "mov r0, lr\n\t"
            "lsls r0, #30\n\t"
            "mov r0, sp\n\t"
            "bcc 1f\n\t"
            "mrs r0, psp\n"
            "1:\tldr r1, 2f\n\t"
            "bx r1\n\t"
            ".align 2\n"
            "2:\t.word gmon_systick");
}

/* The names in picolibc's and libopencm3's vector tables. */
void arm_systick_isr(void) __attribute__((alias("SysTick_Handler"), naked));
void sys_tick_handler(void) __attribute__((alias("SysTick_Handler"), naked));

void gmon_port_defaults(struct gmon_settings *settings)
{
    (void)settings;
}

static void program_timer(uint32_t control, uint32_t reload, bool is_ours)
{
    uint32_t mask = gmon_port_mask();

    SYSTICK->control = 0;
    SYSTICK->reload = reload;
    SYSTICK->value = 0;
    SYSTICK->control = control;
    timer.period_end += reload + 1;
    timer.is_ours = is_ours;
    gmon_port_unmask(mask);
}

int gmon_port_start_timer(void)
{
    if (gmon_longest_period() > LONGEST_PERIOD)
        return -GMON_EINVAL;
    timer.old_control = SYSTICK->control;
    timer.old_reload = SYSTICK->reload;
    program_timer(COUNT_PROCESSOR_CYCLES_AND_INTERRUPT, gmon_next_period() - 1, true);
    return 0;
}

void gmon_port_stop_timer(void)
{
    program_timer(timer.old_control, timer.old_reload, false);
}

/* An interrupt that cuts in before our handler has masked it sees a period that is over but no
 * longer pending. The clock then stands still, and does not go back. */
uint64_t gmon_port_ticks(void)
{
    static uint64_t latest;
    uint64_t now = timer.period_end - SYSTICK->value;

    if (INTERRUPT_STATE & IS_PENDING) {
        uint32_t left = SYSTICK->value;
        now = timer.period_end + (left ? SYSTICK->reload + 1 - left : 0);
    }
    return latest = now > latest ? now : latest;
}
