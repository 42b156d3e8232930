/* Trace points and trace blocks. */
#include "timing.h"
#include "traces.h"

enum { MOST_SWITCHED_NAMES = 32 };

static uint64_t switched_names[MOST_SWITCHED_NAMES];
static struct gmon_switches switches = {switched_names, MOST_SWITCHED_NAMES, 0, false};

/* A site's state is the generation in which it was last looked up, and then whether it is on. */
static void look_up(struct gmon_site *site, enum gmon_counter_kind kind)
{
    struct gmon_frame ends[2];

    ends[0].address = ends[1].address = 0;
    ends[0].place = 0;
    ends[1].place = gmon_traces_add(&gmon_timing.arena, site, kind);
    if (ends[1].place)
        gmon_counters_add(&gmon_timing.counters, kind, 0, (uintptr_t)site, ends);
    site->state = gmon_timing.generation << 1 | gmon_switches_get(&switches, site->name);
}

static void reach(struct gmon_site *site, enum gmon_counter_kind kind, uintptr_t sp,
                  uintptr_t hook_site)
{
    struct gmon_event event;
    uint32_t mask = 0;

    event.key = (uintptr_t)site;
    event.sp = sp;
    event.call_site = 0;
    event.hook_site = hook_site;
    if (gmon_hook_begin(&mask)) {
        if ((site->state & ~1U) != gmon_timing.generation << 1)
            look_up(site, kind);
        if (site->state & 1)
            gmon_hook_enter(gmon_counters_find(&gmon_timing.counters, 0, event.key), &event);
    }
    gmon_hook_end(mask);
}

void gmon_linked_point(struct gmon_site *site)
{
    reach(site, GMON_COUNTER_POINT, 0, 0);
}

void gmon_block_begin(struct gmon_site *site, uintptr_t sp, uintptr_t hook_site)
{
    reach(site, GMON_COUNTER_BLOCK, sp, hook_site);
}

/* Whatever the switch says now, since the block may have begun before it changed. A tail call
 * shows its caller's stack pointer, which must not be taken for an outer block's. */
void gmon_block_end(struct gmon_site *site, uintptr_t sp)
{
    struct gmon_event event;
    uint32_t mask = 0;

    event.key = (uintptr_t)site;
    event.sp = sp - 1;
    if (gmon_hook_begin(&mask))
        gmon_hook_exit(GMON_COUNTER_BLOCK, &event);
    gmon_hook_end(mask);
}

#ifndef GMON_PORT_HAS_QUICK_BLOCKS
void gmon_linked_begin(struct gmon_site *site)
{
    gmon_block_begin(site, GMON_CALLER_SP(), GMON_RETURN_ADDRESS());
}

void gmon_linked_end(struct gmon_site *site)
{
    gmon_block_end(site, GMON_CALLER_SP());
}
#endif

bool gmon_linked_trace_enable(const char *name, bool enabled)
{
    uint32_t mask = 0;

    if (gmon_hook_begin(&mask))
        gmon_hook_settle();
    bool is_set = gmon_switches_set(&switches, name, enabled);
    gmon_timing.generation++;
    gmon_hook_end(mask);
    return is_set;
}

static bool open_view(struct gmon_trace_view *view)
{
    uint32_t mask = 0;
    bool is_open = gmon_hook_begin(&mask);

    if (is_open)
        gmon_hook_settle();
    gmon_hook_end(mask);
    view->header = gmon_arena_header(&gmon_timing.arena);
    view->switches = &switches;
    view->ticks_per_second = gmon_profiler.ticks_per_second;
    return is_open;
}

void gmon_linked_trace_reset(const char *name)
{
    uint32_t mask = 0;

    if (gmon_hook_begin(&mask)) {
        gmon_hook_settle();
        gmon_traces_reset(gmon_arena_header(&gmon_timing.arena), name);
        if (!name && gmon_profiler.stacks)
            gmon_profiler.stacks->forget_lengths();
    }
    gmon_hook_end(mask);
}

bool gmon_linked_trace_read(const char *name, struct gmon_figures *figures)
{
    struct gmon_trace_view view;

    return name && open_view(&view) && gmon_traces_read(&view, name, figures);
}

size_t gmon_linked_trace_list(gmon_visitor visit, void *context)
{
    struct gmon_trace_view view;

    return open_view(&view) ? gmon_traces_list(&view, visit, context) : 0;
}
