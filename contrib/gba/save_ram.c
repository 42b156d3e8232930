/* The cartridge's save RAM as the one file. Its bus is a byte wide. */
#include "profiler.h"

#include "gmon_gba.h"

#define SAVE_RAM ((volatile uint8_t *)0x0e000000)

enum { SAVE_RAM_SIZE = 32 << 10 };

/* Emulators and flash cartridges look for this to know what kind of save memory to give. */
static const char save_kind[12] __attribute__((aligned(4))) = "SRAM_V113";

static uint32_t start;
static uint32_t end = SAVE_RAM_SIZE;
static uint32_t position;

bool gmon_gba_use_save_ram(uint32_t offset, uint32_t size)
{
    if (gmon_profiler.mode != GMON_OFF || offset > SAVE_RAM_SIZE || size > SAVE_RAM_SIZE - offset)
        return false;
    start = offset;
    end = offset + size;
    return true;
}

/* A flush is refused unless it leaves room for the stop. */
static bool open_save(const char *path, bool append)
{
    const struct gmon_header *header = gmon_profiler.header;
    uint32_t first = append ? position : start;

    (void)path;
    __asm__("" : : "r"(save_kind));
    if (!header->finished && header->used + gmon_profiler.settings.buffer_size > end - first)
        return false;
    position = first;
    for (uint32_t i = first; !append && i < end; i++) /* or older parts would be read too */
        SAVE_RAM[i] = 0;
    return true;
}

/* Read back, since a cartridge may have no save RAM. */
static bool write_save(const void *bytes, size_t size)
{
    for (const uint8_t *next = bytes; size; size--, next++, position++) {
        if (position == end)
            return false;
        SAVE_RAM[position] = *next;
        if (SAVE_RAM[position] != *next)
            return false;
    }
    return true;
}

static bool close_save(void)
{
    return true;
}

void gmon_save_ram_defaults(struct gmon_settings *settings)
{
    static const struct gmon_files save = {open_save, write_save, close_save, true};

    if (settings->files || settings->console)
        return;
    settings->files = &save;
    if (settings->buffer_size > end - start)
        settings->buffer_size = end - start;
}
