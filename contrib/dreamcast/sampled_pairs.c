/* The samples as pairs of PC and PR, for those who have only gprof or addr2line. On SH, PR points
 * into the caller, or once the function has made a call, into the function itself. */
#include "output.h"

enum { COUNT_BITS = 32 - GMON_HIT_THREAD_BITS, DIGITS = 8 };

/* Among counted calls they would be taken for more of the same. */
void gmon_port_add_arcs(struct gmon_writer *writer)
{
    const struct gmon_profiler *profiler = &gmon_profiler;
    static bool has_counted;

    has_counted = profiler->calls_used || (has_counted && profiler->header->image_id);
    for (uint32_t i = 0; !has_counted && i < profiler->sample_slots; i++) {
        const struct gmon_hit *hit = &profiler->slots[i];
        if (hit->count && hit->from)
            gmon_writer_arc(writer, gmon_hit_call_site(hit->from), hit->to,
                            hit->count >> GMON_HIT_THREAD_BITS);
    }
}

static void put_number(char *end, uint32_t number, uint32_t base)
{
    do
        *--end = "0123456789abcdef"[number % base];
    while (number /= base);
}

static void print_row(const struct gmon_hit *hit)
{
    static const char blank[] = "0x00000000  0x00000000          \n";
    char line[sizeof blank];

    gmon_copy(line, blank, sizeof line);
    put_number(line + 2 + DIGITS, hit->to, 16);
    put_number(line + 6 + 2 * DIGITS, hit->from, 16);
    put_number(line + sizeof line - 2, hit->count >> GMON_HIT_THREAD_BITS, 10);
    gmon_profiler.settings.console(line);
}

/* The hottest come first, to within a factor of two, which needs no memory to sort in. */
void gmon_port_add_text(void)
{
    const struct gmon_profiler *profiler = &gmon_profiler;

    profiler->settings.console("PC          PR             COUNT\n");
    for (uint32_t bit = COUNT_BITS; bit--;)
        for (uint32_t i = 0; i < profiler->sample_slots; i++)
            if (profiler->slots[i].count >> GMON_HIT_THREAD_BITS >> bit == 1)
                print_row(&profiler->slots[i]);
}
