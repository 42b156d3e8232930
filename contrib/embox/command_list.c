/* gmon status, and gmon list [NAME...] */
#include "command.h"
#include "timing.h"
#include "traces.h"

#define ROW "%8s %3s %9s %11s %11s %10s  %s"
#define MILLISECONDS(ns) GMON_DECIMAL((ns) / 1000, 3)

static void print_losses(void)
{
    const struct gmon_header *tables = gmon_profiler.header;
    const struct gmon_header *timings = gmon_arena_header(&gmon_timing.arena);
    uint64_t calls = tables->dropped_calls + (timings ? timings->dropped_calls : 0);

    if (calls)
        gmon_print("gmon: %s calls found no room; raise buffer_size", GMON_DECIMAL(calls, 0));
    if (tables->dropped_samples)
        gmon_print("gmon: %s samples have no address; is Embox linked with --wrap=arm_irq_handler?",
                   GMON_DECIMAL(tables->dropped_samples, 0));
}

int gmon_command_status(int count, char **words)
{
    const struct gmon_profiler *profiler = &gmon_profiler;
    uint64_t samples = 0;
    uint64_t calls = 0;

    (void)count;
    (void)words;
    for (uint32_t i = 0; i < profiler->sample_slots; i++)
        samples += profiler->slots[i].count >> GMON_HIT_THREAD_BITS;
    for (uint32_t i = 0; i < profiler->call_slots; i++)
        calls += profiler->slots[profiler->sample_slots + i].count;
    gmon_print("gmon: %s, %s samples at %s Hz, %s counted calls",
               profiler->mode == GMON_RUNNING ? "running" : "stopped", GMON_DECIMAL(samples, 0),
               GMON_DECIMAL(profiler->settings.rate, 0), GMON_DECIMAL(calls, 0));
    print_losses();
    return 0;
}

int gmon_command_check_names(int count, char **names)
{
    struct gmon_figures figures;

    for (int i = 0; i < count; i++) {
        if (!gmon_linked_trace_read(names[i], &figures)) {
            gmon_print("gmon: no trace named '%s' has been reached; see 'gmon list'", names[i]);
            return -GMON_ENOENT;
        }
    }
    return 0;
}

static void print_trace(const struct gmon_figures *trace, void *context)
{
    const char *state = trace->is_enabled ? "on" : "off";

    (void)context;
    if (trace->is_block)
        gmon_print(ROW, "block", state, GMON_DECIMAL(trace->count, 0),
                   MILLISECONDS(trace->total_ns), MILLISECONDS(trace->self_ns),
                   MILLISECONDS(trace->longest_ns), trace->name);
    else
        gmon_print(ROW, "point", state, GMON_DECIMAL(trace->count, 0), "-", "-", "-", trace->name);
}

static uint64_t to_ns(uint64_t ticks)
{
    return gmon_ticks_to_ns(ticks, gmon_profiler.ticks_per_second);
}

static void print_function(const struct gmon_counter *live)
{
    struct gmon_counter counter;
    struct gmon_digits digits;
    uint32_t mask = gmon_port_mask();

    gmon_copy(&counter, live, sizeof counter);
    gmon_port_unmask(mask);
    if (counter.kind != GMON_COUNTER_FUNCTION || !gmon_counter_calls(&counter))
        return;

    uint32_t address = (uint32_t)counter.address[1];
    const char *name = gmon_system->function_name((void *)(uintptr_t)address);
    gmon_print(ROW, "function", "on", GMON_DECIMAL(gmon_counter_calls(&counter), 0),
               MILLISECONDS(to_ns(gmon_counter_total(&counter))),
               MILLISECONDS(to_ns(gmon_counter_self(&counter))),
               MILLISECONDS(to_ns(counter.longest)),
               name ? name : gmon_hexadecimal(&digits, address));
}

static void print_functions(void)
{
    const struct gmon_header *header = gmon_arena_header(&gmon_timing.arena);

    if (!header)
        return;

    uint32_t size = gmon_recording_settled_size(header);
    GMON_FOR_EACH_ENTRY (const struct gmon_counter, counter, GMON_CHUNK_COUNTERS, header, size)
        print_function(counter);
}

int gmon_command_list(int count, char **names)
{
    struct gmon_figures figures;
    int error = gmon_command_check_names(count, names);

    if (error)
        return error;
    gmon_print(ROW, "kind", "", "count", "total ms", "self ms", "longest ms", "name");
    for (int i = 0; i < count; i++)
        if (gmon_linked_trace_read(names[i], &figures))
            print_trace(&figures, NULL);
    if (!count) {
        gmon_linked_trace_list(print_trace, NULL);
        print_functions();
    }
    print_losses();
    return 0;
}
