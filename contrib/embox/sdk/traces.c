/* --wrap brings Embox's own trace points and blocks here. Its tracer still sees them too. */
#include "gmon_embox.h"

#include <profiler/tracing/trace.h>

#define WRAP(function, type, happening)                                                            \
    void __real_##function(struct type *record);                                                   \
    void __wrap_##function(struct type *record);                                                   \
    void __wrap_##function(struct type *record)                                                    \
    {                                                                                              \
        const struct gmon_embox_trace trace = {happening,                                          \
                                               record,                                             \
                                               record->name,                                       \
                                               record->location.at.file,                           \
                                               (uint32_t)record->location.at.line,                 \
                                               (uintptr_t)__builtin_dwarf_cfa()};                  \
        if (happening == GMON_EMBOX_LEAVE)                                                         \
            gmon_embox_trace(&trace);                                                              \
        __real_##function(record);                                                                 \
        if (happening != GMON_EMBOX_LEAVE && record->active)                                       \
            gmon_embox_trace(&trace);                                                              \
    }

WRAP(__tracepoint_handle, __trace_point, GMON_EMBOX_POINT)
WRAP(trace_block_enter, __trace_block, GMON_EMBOX_ENTER)
WRAP(trace_block_leave, __trace_block, GMON_EMBOX_LEAVE)
