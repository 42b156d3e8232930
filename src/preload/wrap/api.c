/* What gmonprof.h and <sys/gmon.h> let the host call. */
#include "count/hooks.h"
#include "lifecycle/control.h"
#include "os/interpose.h"

#include "os/signal_safe.h"

/* A program built with -pg turns it off as it exits, which is no order to its children. */
EXPORT void moncontrol(int mode);
EXPORT void moncontrol(int mode)
{
    control_set_paused_alone(!mode);
}

EXPORT const struct gmon_library gmon_library = {
    .size = sizeof gmon_library,
    .point = count_point,
    .begin = count_begin_block,
    .end = count_end_block,
    .set_paused = control_set_paused,
    .reset = control_reset,
    .stop = control_stop,
    .trace_enable = control_trace_enable,
    .trace_reset = control_trace_reset,
    .trace_read = control_trace_read,
    .trace_list = control_trace_list,
    .resolution_ns = control_resolution_ns,
};
