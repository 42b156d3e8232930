/* What is the Game Boy Advance's own. */
#include "profiler.h"

#include "gmon_gba.h"

#define INTERRUPT_VECTOR ((void (*volatile *)(void))0x03007ffc)
#define BIOS_CALLER (*(volatile uint32_t *)0x03007fdc) /* the first that a swi pushes */

enum { PROCESSOR_HZ = 1 << 24, DEFAULT_RATE = 512, BIOS_SIZE = 0x4000 };

bool gmon_gba_use_timer(unsigned number)
{
    return gmon_handheld_use_timer(number);
}

static uint32_t add_hashes(uint32_t pc)
{
    static const struct gmon_code_hash hashes[] = GMON_CODE_HASHES;
    const uint32_t *word = (const uint32_t *)(uintptr_t)(pc & ~3U);
    uint32_t hashed = GMON_HASHED_PC | pc % GMON_IWRAM_SIZE;

#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof hashes / sizeof *hashes; i++)
        hashed |= gmon_hash_code(word, &hashes[i]) << hashes[i].shift;
    return hashed;
}

void gmon_handheld_explain(struct gmon_registers *at)
{
    if (at->pc < BIOS_SIZE) {
        at->pc = GMON_ADDRESS_OF(gmon_in_bios);
        at->link = BIOS_CALLER;
    } else if (at->pc >> 24 == GMON_IWRAM >> 24) {
        at->pc = add_hashes(at->pc);
    }
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    settings->rate = settings->rate ? settings->rate : DEFAULT_RATE;
    gmon_handheld_defaults(settings, PROCESSOR_HZ);
    gmon_save_ram_defaults(settings);
}

int gmon_port_start_timer(void)
{
    uint32_t mask = gmon_port_mask();
    int error = gmon_handheld_start(INTERRUPT_VECTOR);

    gmon_port_unmask(mask || !error);
    return error;
}

void gmon_port_stop_timer(void)
{
    uint32_t mask = gmon_port_mask();

    gmon_handheld_stop(INTERRUPT_VECTOR);
    gmon_port_unmask(mask);
}
