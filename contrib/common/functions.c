/* Times the functions of a program built with -finstrument-functions. */
#include "functions.h"

#include "timing.h"

void gmon_function_enter(void *function, void *call_site, uintptr_t sp, uintptr_t hook_site)
{
    uintptr_t key = (uintptr_t)function;
    struct gmon_event event = {0, key, sp, (uintptr_t)call_site, hook_site};
    uint32_t mask = 0;

    if (gmon_hook_begin(&mask)) {
        uint32_t program = gmon_arena_header(&gmon_timing.arena)->header_size; /* its first chunk */
        struct gmon_counter *counter = gmon_counters_find(&gmon_timing.counters, 0, key);
        struct gmon_frame ends[2];
        ends[0].address = ends[1].address = key & ~(uintptr_t)1;
        ends[0].place = ends[1].place = program;
        if (!counter)
            counter = gmon_counters_add(&gmon_timing.counters, GMON_COUNTER_FUNCTION, 0, key, ends);
        gmon_hook_enter(counter, &event);
    }
    gmon_hook_end(mask);
}

void gmon_function_exit(void *function, uintptr_t sp)
{
    struct gmon_event event;
    uint32_t mask = 0;

    event.key = (uintptr_t)function;
    event.sp = sp;
    if (gmon_hook_begin(&mask))
        gmon_hook_exit(GMON_COUNTER_FUNCTION, &event);
    gmon_hook_end(mask);
}
