/* The interrupt of a timer that the program has given. */
#include "exception.h"
#include "schedule.h"

#include "gmon_cortex_m.h"

void gmon_on_timer(const uint32_t *frame, uint32_t exception_return, uint32_t r7);

__attribute__((used)) void gmon_on_timer(const uint32_t *frame, uint32_t exception_return,
                                         uint32_t r7)
{
    struct gmon_registers at;

    gmon_read_frame(&at, frame, exception_return, r7);
    if (gmon_profiler.mode == GMON_OFF)
        gmon_timer.stop();
    else
        gmon_tick(&at, 0);
}

__attribute__((naked)) void gmon_timer_handler(void)
{
    GMON_ENTER_WITH_FRAME(gmon_on_timer);
}
