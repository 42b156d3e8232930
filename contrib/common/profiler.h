/* What the files that all ports share have in common, and what they need from each port. */
#ifndef GMON_PROFILER_H
#define GMON_PROFILER_H

#define GMON_IS_THE_LIBRARY
#include "gmonport.h"
#include "hits.h"
#include "recording.h"

/* There may be no errno.h. These are the same in newlib, picolibc and Linux. */
enum { GMON_ESRCH = 3, GMON_EIO = 5, GMON_ENOMEM = 12, GMON_EBUSY = 16, GMON_EINVAL = 22 };

enum gmon_mode { GMON_OFF, GMON_RUNNING, GMON_PAUSED, GMON_HELD };

/* The buffer holds two recordings, end to end: the tables, which a flush empties, and then the
 * timings. So a debugger's copy of it is a profile too. */
struct gmon_profiler {
    volatile uint32_t mode;
    struct gmon_hit *slots;
    uint32_t sample_slots;
    uint32_t call_slots;
    uint32_t random;
    uint32_t shortest_period;
    uint32_t period_spread;
    struct gmon_header *header;
    uint32_t head_size; /* of the first recording, up to its slots */
    struct gmon_thread *threads;
    uint32_t thread_slots;
    uint32_t threads_used;
    uint32_t samples_used; /* slots */
    uint32_t calls_used;
    uint32_t period_ns;
    const struct gmon_stack_part *stacks; /* null if none are kept */
    uint32_t wait;                        /* from the timer's last restart to the next sample */
    uint32_t least_delay;                 /* of any interrupt */
    uint32_t delay_slack;
    uint32_t quick_delays; /* SysTick takes its shortest way with one below this */
    uint32_t calls_missed; /* during a flush */
    struct gmon_settings settings;
    uint32_t path_hash; /* of the file that has been flushed to */

    /* gmon_setup zeroes the rest. */
    uint64_t restarted_at;     /* on the timer's own clock */
    uint64_t latest_time;      /* that has been read from that */
    uint32_t ticks_per_second; /* of gmon_port_ticks; by default, the timer's rate */
    bool keeps_appending;      /* a stop does not end a profile that has been flushed */
};

extern struct gmon_profiler gmon_profiler;

/* Never called. gprof shows samples that have no place under the first name, and under the second
 * those that were due while interrupts were masked, or while another was being served. */
void gmon_unattributed(void);
void gmon_interrupts_held_off(void);

#define GMON_ADDRESS_OF(function) ((uint32_t)(uintptr_t)(function) & ~1U)

/* Each port has an arch.h with these two, and includes near_slots.h there or does the same job:
 *
 *     uint32_t gmon_port_mask(void);      masks interrupts, and returns what unmask needs
 *     void gmon_port_unmask(uint32_t);
 *
 * For whole stacks it defines GMON_PORT_HAS_STACKS, and has a stack_words.h as slices.c says.
 */
#include "arch.h"

/* Fills in the port's defaults. It may set gmon_profiler.ticks_per_second. */
void gmon_port_defaults(struct gmon_settings *settings);

/* Starts interrupts that are gmon_next_period() apart, each of which calls gmon_sample. They go on
 * while the profiler is paused. -GMON_EINVAL if gmon_longest_period() is too long for the timer. */
int gmon_port_start_timer(void);
void gmon_port_stop_timer(void);

/* A clock that never goes back. Interrupts are masked. */
uint64_t gmon_port_ticks(void);

/* In ticks of the timer. It varies by a quarter either way, so as not to lock onto a frame loop. */
GMON_ALWAYS_INLINE uint32_t gmon_next_period(void)
{
    gmon_profiler.random = gmon_profiler.random * 1664525U + 1013904223U;
    return gmon_profiler.shortest_period +
           gmon_scale(gmon_profiler.random, gmon_profiler.period_spread);
}

GMON_ALWAYS_INLINE uint32_t gmon_longest_period(void)
{
    return gmon_profiler.shortest_period + gmon_profiler.period_spread - 1;
}

/* With interrupts masked. A `pc` of 0 counts a sample whose place is unknown. gmonprof works out
 * from the program's code whether `link` is the caller. */
void gmon_sample(uint32_t pc, uint32_t link);

/* For an mcount stub: the return addresses in the caller and in the callee. It uses no floating
 * point register. */
void gmon_count_call(uint32_t from, uint32_t to);

/* Of the running thread, in this part of the profile. Interrupts are masked. */
uint32_t gmon_number_thread(void);

/* Starts a recording of the program in zeroed memory. */
void gmon_begin_recording(struct gmon_arena *arena, uint32_t capacity);

GMON_ALWAYS_INLINE bool gmon_needs_flush(void)
{
    return gmon_profiler.samples_used > gmon_profiler.sample_slots * 7 / 16 ||
           gmon_profiler.calls_used > gmon_profiler.call_slots / 2;
}

int gmon_flush_now(const char *path);

/* `stacks` is null for none. */
int gmon_setup_with(const struct gmon_settings *wanted, const struct gmon_stack_part *stacks);

/* Divides the buffer. False if it is too small. */
bool gmon_buffer_divide(void);
void gmon_buffer_empty_tables(void);
void gmon_zero(void *start, size_t size);

/* Present only in a program that uses traces or function hooks. */
struct gmon_timing_part {
    void (*open)(uint8_t *memory, uint32_t size);
    void (*set_paused)(bool paused);
    void (*reset)(void);
    struct gmon_header *(*settle)(void); /* null if it had no room */
    uint64_t (*time_at)(uint64_t ticks); /* from the port's clock to that of blocks */
};

/* Present only in a program that may have a buffer for whole stacks. */
struct gmon_stack_part {
    uint32_t (*open)(struct gmon_arena *arena, uint32_t room); /* returns the room that is left */
    void (*empty)(void);

    /* After gmon_sample. Interrupts of a higher priority may be let in. */
    void (*sample)(const struct gmon_registers *at, uint32_t landmark, uint32_t count);

    /* For the timing part, with interrupts masked. */
    void (*open_lengths)(struct gmon_arena *arena);
    void (*forget_lengths)(void);
    void (*end_pass)(struct gmon_counter *block, uint64_t end, uint64_t length);
    void (*pause_at)(uint64_t time);
};

extern const struct gmon_timing_part gmon_timing_part;

#endif
