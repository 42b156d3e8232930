/* Gives each of Embox's own trace points and blocks a site. */
#include "system.h"
#include "timing.h"

enum { MOST_SITES = 256 };

static struct entry {
    const void *trace;
    struct gmon_site site;
} entries[MOST_SITES];

static struct gmon_site *find_site(const struct gmon_embox_trace *trace)
{
    uint32_t mask = gmon_port_mask();
    uint32_t home = gmon_scale((uint32_t)(uintptr_t)trace->record * 0x9e3779b1U, MOST_SITES);
    struct gmon_site *site = NULL;

    for (uint32_t i = 0; !site && i < MOST_SITES; i++) {
        struct entry *entry = &entries[(home + i) % MOST_SITES];
        if (!entry->trace) {
            entry->trace = trace->record;
            entry->site.name = trace->name;
            entry->site.file = trace->file ? trace->file : "";
            entry->site.line = trace->line;
        }
        site = entry->trace == trace->record ? &entry->site : NULL;
    }
    if (!site && trace->event != GMON_EMBOX_LEAVE && gmon_profiler.mode == GMON_RUNNING)
        gmon_profiler.header->dropped_calls++;
    gmon_port_unmask(mask);
    return site;
}

void gmon_embox_trace(const struct gmon_embox_trace *trace)
{
    struct gmon_site *site = trace->name ? find_site(trace) : NULL;

    if (site && trace->event == GMON_EMBOX_POINT)
        gmon_linked_point(site);
    else if (site && trace->event == GMON_EMBOX_ENTER)
        gmon_block_begin(site, trace->sp, (uintptr_t)trace->record);
    else if (site)
        gmon_block_end(site, trace->sp);
}
