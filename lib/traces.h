/* The trace points and blocks of a recording: their names, switches and figures. The port keeps
 * two threads from adding or switching at once. */
#ifndef GMON_TRACES_H
#define GMON_TRACES_H

#define GMON_IS_THE_LIBRARY
#include "counters.h"
#include "gmonprof.h"

/* Names that were switched differently from the rest, by their hash. They are kept outside the
 * recording, so that they outlast it. Zeroed but for the storage, all are on. */
struct gmon_switches {
    uint64_t *exceptions;
    uint32_t capacity;
    uint32_t count;
    bool are_off;
};

/* A null `name` stands for all. False if there is no room. */
bool gmon_switches_set(struct gmon_switches *switches, const char *name, bool enabled);
bool gmon_switches_get(const struct gmon_switches *switches, const char *name);

/* Finds or adds the site's gmon_trace. Returns its offset, or 0 if the arena is full. */
uint32_t gmon_traces_add(struct gmon_arena *arena, const struct gmon_site *site,
                         enum gmon_counter_kind kind);

void gmon_traces_reset(struct gmon_header *header, const char *name);

/* What the functions of gmonprof.h read from. */
struct gmon_trace_view {
    const struct gmon_header *header;
    const struct gmon_switches *switches;
    uint64_t ticks_per_second;
};

bool gmon_traces_read(const struct gmon_trace_view *view, const char *name,
                      struct gmon_figures *figures);
size_t gmon_traces_list(const struct gmon_trace_view *view, gmon_visitor visit, void *context);

uint64_t gmon_ticks_to_ns(uint64_t ticks, uint64_t ticks_per_second);

#endif
