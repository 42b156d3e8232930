/* Every change is written through at once, so a crash loses nothing. memcpy_ea would not do: it
 * leaves changes in the program's own software cache, which an interrupt must not enter. */
#include "tables.h"

#include "profiler.h"

#include "channels.h"
#include "live_file.h"

enum {
    /* Half as many as local store has instructions. */
    FAR_SLOTS = 32768,
    SLOT_SIZE = sizeof(struct gmon_hit),
    QUADWORD = 16,
    LINE = 128, /* a DMA is quickest when both ends start on one */
    WINDOW_SIZE = 2 * LINE,
};

_Static_assert(LINE + GMON_SAMPLE_WINDOW * SLOT_SIZE <= WINDOW_SIZE, "any fetch fits the window");

static _Alignas(LINE) uint8_t window[WINDOW_SIZE];

static struct {
    uint32_t window_start; /* offsets in the file */
    uint32_t window_end;   /* 0 if the window shows nothing */
    uint32_t failed_reads;
    bool are_far;
    bool is_open;
    bool may_use_dma;
} tables;

static uint32_t offset_of_slot(uint32_t index)
{
    return gmon_profiler.head_size + index * SLOT_SIZE;
}

/* In whole quadwords. The last may pass the end of the file, but not of its page. */
static bool move_by_dma(uint32_t start, uint32_t end, enum gmon_dma_command command)
{
    uint64_t address = gmon_live_file_address();

    if (!tables.may_use_dma || !address)
        return false;
    start -= start % QUADWORD;
    end += -end % QUADWORD;
    gmon_spu_dma(window + (start - tables.window_start), address + start, end - start, command);
    return true;
}

static void move_window(uint32_t offset)
{
    uint32_t start = offset - offset % LINE;
    uint32_t file_size = offset_of_slot(FAR_SLOTS);
    uint32_t end = start + WINDOW_SIZE < file_size ? start + WINDOW_SIZE : file_size;

    tables.window_start = start;
    tables.window_end = end;
    if (!tables.is_open) {
        gmon_zero(window, sizeof window);
    } else if (!move_by_dma(start, end, GMON_DMA_GET) &&
               !gmon_live_file_read(window, end - start, start)) {
        gmon_zero(window, sizeof window);
        tables.window_end = 0;
        tables.failed_reads++;
    }
}

static void count_loss(uint32_t index)
{
    struct gmon_profiler *profiler = &gmon_profiler;

    if (index < profiler->sample_slots) {
        profiler->header->dropped_samples++;
        profiler->header->dropped_weight += profiler->period_ns;
    } else {
        profiler->header->dropped_calls++;
    }
    gmon_port_store_head();
}

uint32_t gmon_port_far_size(void)
{
    return tables.are_far ? FAR_SLOTS * SLOT_SIZE : 0;
}

struct gmon_hit *gmon_port_fetch(uint32_t first, uint32_t count)
{
    uint32_t start = offset_of_slot(first);

    if (!tables.are_far)
        return gmon_profiler.slots + first;
    if (start < tables.window_start || offset_of_slot(first + count) > tables.window_end)
        move_window(start);
    return (struct gmon_hit *)(window + (start - tables.window_start));
}

/* Slots that could not be read are not written, which would wipe out what they hold. */
void gmon_port_store(uint32_t first, uint32_t count)
{
    uint32_t start = offset_of_slot(first);
    uint32_t end = offset_of_slot(first + count);

    if (!tables.is_open)
        return;
    if (tables.window_end &&
        (move_by_dma(start, end, GMON_DMA_PUT) ||
         gmon_live_file_write(window + (start - tables.window_start), end - start, start)))
        return;
    tables.window_end = 0;
    count_loss(first);
}

void gmon_port_store_head(void)
{
    if (tables.is_open)
        gmon_live_file_write(gmon_profiler.header, gmon_profiler.head_size, 0);
}

void gmon_tables_choose_place(void)
{
    tables.are_far = gmon_live_file_is_possible();
    tables.window_end = 0;
}

bool gmon_tables_open(void)
{
    if (!tables.are_far)
        return true;
    tables.is_open = gmon_live_file_create(offset_of_slot(FAR_SLOTS));
    tables.window_end = 0;
    gmon_port_store_head();
    return tables.is_open;
}

void gmon_tables_close(void)
{
    if (tables.is_open)
        gmon_live_file_remove();
    tables.is_open = false;
}

void gmon_tables_allow_dma(bool is_allowed)
{
    tables.may_use_dma = is_allowed;
}

uint32_t gmon_tables_failed_reads(void)
{
    return tables.failed_reads;
}
