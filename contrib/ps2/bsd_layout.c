/* The 4.4BSD gmon.out: one histogram of the whole program, and then the arcs. */
#include "output.h"

#include "gmon_ps2.h"

enum { BSD_VERSION = 0x00051879, HEADER_SIZE = 32, SPARE_WORDS = 3, BIN_SPAN = 4, WINDOW = 1024 };

/* The tables are in no order, so they are searched once for each window of bins. */
static uint32_t window[WINDOW];

static void add_to_window(uint32_t start, uint32_t address, uint32_t count)
{
    if (address - start < WINDOW * BIN_SPAN)
        window[(address - start) / BIN_SPAN] += count;
}

static uint32_t bin_at(uint32_t low, uint32_t index)
{
    uint32_t start = low + index * BIN_SPAN;

    if (index % WINDOW == 0) {
        gmon_zero(window, sizeof window);
        add_to_window(start, (uint32_t)(uintptr_t)gmon_unattributed,
                      (uint32_t)gmon_profiler.header->dropped_samples);
        for (uint32_t i = 0; i < gmon_profiler.sample_slots; i++) {
            const struct gmon_hit *hit = gmon_port_fetch(i, 1);
            add_to_window(start, hit->to, hit->count >> GMON_HIT_THREAD_BITS);
        }
    }
    return window[index % WINDOW];
}

/* Bins have 16 bits, so in a long run a count stands for several samples. */
static uint32_t samples_per_count(uint32_t low, uint32_t bins)
{
    uint32_t rate = gmon_profiler.settings.rate;
    uint32_t divisor = 1;

    for (uint32_t i = 0; i < bins; i++)
        for (uint32_t count = bin_at(low, i);
             divisor < rate && (count / divisor >= UINT16_MAX || rate % divisor);)
            divisor++;
    return divisor;
}

static void write_bsd_layout(struct gmon_writer *writer)
{
    const struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t low = (uint32_t)(uintptr_t)_ftext;
    uint32_t bins = ((uint32_t)(uintptr_t)_etext - low + BIN_SPAN - 1) / BIN_SPAN;
    uint32_t divisor = samples_per_count(low, bins);
    const uint32_t header[] = {low, low + bins * BIN_SPAN, HEADER_SIZE + 2 * bins, BSD_VERSION,
                               profiler->settings.rate / divisor};
    uint32_t left_over = 0;

    for (unsigned i = 0; i < HEADER_SIZE / 4; i++)
        gmon_writer_number(writer, i < HEADER_SIZE / 4 - SPARE_WORDS ? header[i] : 0, 4);
    for (uint32_t i = 0; i < bins; i++) {
        uint32_t count = bin_at(low, i) + left_over;
        left_over = count % divisor;
        gmon_writer_number(writer, count / divisor < UINT16_MAX ? count / divisor : UINT16_MAX, 2);
    }
    for (uint32_t i = 0; i < profiler->call_slots; i++) {
        const struct gmon_hit *hit = gmon_port_fetch(profiler->sample_slots + i, 1);
        if (hit->count) {
            gmon_writer_number(writer, gmon_hit_call_site(hit->from), 4);
            gmon_writer_number(writer, gmon_hit_call_site(hit->to), 4);
            gmon_writer_number(writer, hit->count, 4);
        }
    }
}

void gmon_use_bsd_format(bool wanted)
{
    gmon_output_layout = wanted ? write_bsd_layout : NULL;
}
