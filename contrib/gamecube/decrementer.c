/* Samples at the decrementer's exception. An alarm's callback is given no registers, so the vector
 * first takes a detour that notes them. The time base is the clock. */
#include "schedule.h"

/* The 750 has no exception here. vector.S knows these too. */
#define DETOUR ((uint32_t *)0x80000a00)
#define NOTED ((const struct gmon_registers *)0x80000ae0)
#define BRANCH_TO_DETOUR 0x48000a02U

enum { SLACK_HZ = 100000, BRANCH = 18, ABSOLUTE = 2 };

extern const uint32_t gmon_detour[], gmon_detour_displaced[], gmon_detour_end[];

static uint32_t displaced;

static uint32_t read_time_base(void)
{
    uint32_t low;

    __asm__ volatile("mftb %0" : "=r"(low));
    return low;
}

static uint32_t origin; /* the time base, less the clock */

uint32_t gmon_port_elapsed(void)
{
    return read_time_base() - origin - (uint32_t)gmon_profiler.restarted_at;
}

void gmon_on_decrementer(void)
{
    if (gmon_profiler.mode != GMON_OFF)
        gmon_tick(NOTED, 0);
}

void gmon_gamecube_install(uint32_t *vector, const uint32_t *code, const uint32_t *end)
{
    for (; code < end; vector++) {
        *(volatile uint32_t *)vector = *code++;
        __asm__ volatile("dcbst 0, %0\n\tsync\n\ticbi 0, %0\n\tisync" : : "r"(vector) : "memory");
    }
}

static void put_word(uint32_t *vector, uint32_t word)
{
    gmon_gamecube_install(vector, &word, &word + 1);
}

int gmon_port_start_timer(void)
{
    if (!gmon_gamecube_open_alarm())
        return -GMON_EBUSY;

    uint32_t mask = gmon_port_mask();
    displaced = *GMON_DECREMENTER_VECTOR;
    bool is_relative = displaced >> 26 == BRANCH && !(displaced & ABSOLUTE);
    gmon_gamecube_install(DETOUR, gmon_detour, gmon_detour_end);
    uint32_t *slot = DETOUR + (gmon_detour_displaced - gmon_detour);
    uint32_t moved = displaced - 4 * (uint32_t)(slot - GMON_DECREMENTER_VECTOR);
    put_word(slot, is_relative ? (uint32_t)BRANCH << 26 | (moved & 0x03ffffff) : displaced);
    put_word(GMON_DECREMENTER_VECTOR, BRANCH_TO_DETOUR);

    origin = read_time_base() - (uint32_t)gmon_profiler.restarted_at;
    gmon_port_restart(gmon_schedule_begin(SLACK_HZ));
    gmon_port_unmask(mask | GMON_MSR_INTERRUPTS);
    return 0;
}

void gmon_port_stop_timer(void)
{
    put_word(GMON_DECREMENTER_VECTOR, displaced);
    gmon_gamecube_close_alarm();
}
