/* The layout of a recording. docs/format.md is its specification.
 *
 * Every structure is its 64-bit fields, then its 32-bit fields, then bytes, so it has one layout
 * on every target. Numbers are in the writer's byte order. References are offsets from the
 * header, and 0 is none. */
#ifndef GMON_FORMAT_H
#define GMON_FORMAT_H

#include <stdint.h>

#define GMON_MAGIC "GMONREC\n"

enum {
    GMON_MAGIC_SIZE = 8,
    GMON_FORMAT_VERSION = 1,
    GMON_ALIGNMENT = 8,
    GMON_THREAD_NAME_SIZE = 16,
    GMON_BUILD_ID_SIZE = 32,
    GMON_TICK_PLACES = 8,
    GMON_SHARED_TICK = 255, /* in place of one: a port sampled at the program's own tick */
};

enum gmon_clock {
    GMON_CLOCK_ITIMER = 1,
    GMON_CLOCK_THREAD,
    GMON_CLOCK_PERF,
    GMON_CLOCK_WALL,
    GMON_CLOCK_INTERRUPT,    /* a port's timer */
    GMON_CLOCK_INSTRUCTIONS, /* an emulator's count; the rate is its period, in blocks */
};

/* Times are in nanoseconds. So are weights, unless the clock counts instructions. */
struct gmon_header {
    char magic[GMON_MAGIC_SIZE];
    uint8_t version;
    uint8_t big_endian;
    uint8_t address_size;
    uint8_t is_cross_endian;  /* the program's byte order is not the writer's */
    uint8_t has_no_lock;      /* flock was refused, so its absence says nothing */
    uint8_t was_slowed;       /* some thread was sampled below the rate, for its cost */
    uint8_t was_crowded;      /* some stack lost its callers, for lack of room */
    uint8_t first_tick_place; /* from 1 to GMON_TICK_PLACES in a short process, or 0 */

    uint64_t run_id;
    uint64_t start_time; /* since the epoch */
    uint64_t cpu_time;
    uint64_t children_cpu_time;
    uint64_t paused_weight;
    uint64_t estimated_weight; /* in the tables, but placed without a sample of its own */
    uint64_t dropped_weight;   /* not in the tables, for lack of room */
    uint64_t dropped_samples;
    uint64_t dropped_calls;

    uint32_t header_size;
    uint32_t used;
    uint32_t capacity;
    uint32_t clock;
    uint32_t rate;
    uint32_t pid;
    uint32_t image_id;
    uint32_t rank; /* MPI rank plus one */
    uint32_t is_first;
    uint32_t has_samples;
    uint32_t finished;
    uint32_t paused; /* other processes write this, and the span's pauses */
};

enum gmon_chunk_kind {
    GMON_CHUNK_ARCS = 1,
    GMON_CHUNK_MODULE,
    GMON_CHUNK_THREAD,
    GMON_CHUNK_NOTE,
    GMON_CHUNK_COUNTERS,
    GMON_CHUNK_OPEN_CALLS,
    GMON_CHUNK_TRACE,
    GMON_CHUNK_TIMEBASE,
    GMON_CHUNK_SCRATCH, /* a writer's working memory */
    GMON_CHUNK_HITS,
    GMON_CHUNK_SPAN,
    GMON_CHUNK_WAIT,
    GMON_CHUNK_WAITED, /* arcs that say which part of other arcs was spent waiting */
    GMON_CHUNK_TIMELINE,
    GMON_CHUNK_RECENT_MOMENTS,
    GMON_CHUNK_OLDER_MOMENTS,
    GMON_CHUNK_LENGTHS,
    GMON_CHUNK_OCTAVE,
    GMON_CHUNK_POOL,
    GMON_CHUNK_CELLS,
    GMON_CHUNK_STEPS,
    GMON_CHUNK_NAMES,
    GMON_CHUNK_SYMBOLS,
    GMON_CHUNK_ANCESTOR,
};

struct gmon_chunk {
    uint32_t offset; /* its own, so that a reader finds the next chunk after a hole */
    uint32_t size;
    uint32_t kind;  /* 0 until the chunk is ready */
    uint32_t count; /* entries that are ready */
};

/* What an arc stands for, when it is not code in a module. */
enum gmon_place {
    GMON_PLACE_NO_MODULE = 0, /* the address is a run-time one */
    GMON_PLACE_THREAD = 2,    /* the root of a stack; the address refers to a gmon_thread */
    GMON_PLACE_CUT = 4,       /* in place of outer frames that are missing */
    GMON_PLACE_UNSAMPLED = 6, /* in place of inner frames that no sample saw */
    GMON_PLACE_WAIT = 8,      /* plus a gmon_wait_kind; the address refers to the arc that waited */
    GMON_PLACE_STUB_BIT = 1,  /* added to a module's offset for a PLT stub */
};

/* With this as its address, a cut stands for a stack of which gmonprof hid every frame. */
enum { GMON_HIDDEN_ON_REQUEST = 1 };

enum gmon_wait_kind {
    GMON_WAIT_NONE,
    GMON_WAIT_LOCK,
    GMON_WAIT_CONDITION,
    GMON_WAIT_SLEEP,
    GMON_WAIT_FILE,
    GMON_WAIT_SOCKET,
    GMON_WAIT_FILE_OR_SOCKET,
    GMON_WAIT_CHILD,
    GMON_WAIT_THREAD,
    GMON_WAIT_SIGNAL,
    GMON_WAIT_PROCESSOR,
    GMON_WAIT_FUTEX, /* for these two, only the function's name can tell more */
    GMON_WAIT_OTHER,
    GMON_WAIT_KINDS,
};

struct gmon_arc {
    uint64_t address; /* link-time; for a caller, the return address minus one */
    uint64_t weight;  /* of the stacks that end here */
    uint32_t place;   /* a gmon_module's offset, or a gmon_place */
    uint32_t parent;  /* always at a lower offset */
    uint32_t samples;
    uint32_t children;    /* the writer's index: a trie of this arc's callees, */
    uint32_t siblings[2]; /* branching on the bits of their hash */
};

struct gmon_arcs {
    struct gmon_chunk chunk;
    struct gmon_arc arcs[];
};

struct gmon_module {
    struct gmon_chunk chunk;
    uint64_t load_bias;
    uint64_t entry;     /* link-time */
    uint64_t file_size; /* with file_time, identifies a file that has no build id */
    uint64_t file_time; /* without a size, any number: the file was gone before it was seen */
    uint32_t is_program;
    uint32_t build_id_size;
    uint32_t path_size;  /* with the terminator */
    uint32_t image_size; /* a copy of an ELF image that has no file, after the path */
    uint8_t build_id[GMON_BUILD_ID_SIZE];
    char path[];
};

struct gmon_thread {
    struct gmon_chunk chunk;
    uint32_t id; /* 0 stands for the threads of this name. The chunk's count numbers them. */
    uint32_t doubtful_ms; /* of its time, that its samples may have misplaced */
    char name[GMON_THREAD_NAME_SIZE];
};

enum gmon_note_key {
    GMON_NOTE_COMMAND = 1,
    GMON_NOTE_HOST,
    GMON_NOTE_PROBLEM,
    GMON_NOTE_STATUS, /* of the run's command, as wait gives it on Linux, in decimal */
};

struct gmon_note {
    struct gmon_chunk chunk;
    uint32_t key;
    char text[];
};

/* Of one module: the packed names that gmonprof has stored, or as text the symbols that the library
 * has copied because its file was gone. */
struct gmon_names {
    struct gmon_chunk chunk;
    uint32_t module; /* 0 for generated code */
    char bytes[];
};

/* A process that this one was forked from, and whose generated code it has. The parent is first. */
struct gmon_ancestor {
    struct gmon_chunk chunk;
    uint64_t start_time;
    uint64_t map_size; /* of its perf map, at the fork */
    uint32_t pid;
};

enum gmon_counter_kind {
    GMON_COUNTER_CALL = 1, /* from one address to another */
    GMON_COUNTER_FUNCTION, /* a timed function, at the second address */
    GMON_COUNTER_POINT,    /* for these two, the second place refers to a gmon_trace */
    GMON_COUNTER_BLOCK,
    GMON_COUNTER_RANGE,  /* instructions that ran in a row, from the first address to the second */
    GMON_COUNTER_BRANCH, /* taken, from the instruction at the first address */
};

/* Times are in ticks, and signed, since the hooks' cost is taken out of each. */
struct gmon_amounts {
    uint64_t calls;
    uint64_t total;
    uint64_t self;
};

struct gmon_counter {
    uint64_t key[2]; /* the writer's index, by run-time addresses */
    struct gmon_amounts amounts;
    uint64_t longest;
    struct gmon_amounts at_reset; /* to be subtracted; zeroing would race with the writer */
    uint64_t address[2];          /* a block's first refers to its gmon_lengths, if it has any */
    uint32_t siblings[2];
    uint32_t place[2];
    uint32_t kind;
    uint32_t open_calls;
};

/* A timed call that has not returned. Its time is not yet in its counter's total, nor in its
 * parent's time. */
struct gmon_open_call {
    uint64_t time;
    uint64_t key; /* these five are the writer's own */
    uint64_t sp;
    uint64_t root_sp;
    uint32_t call_site; /* the low halves of these two */
    uint32_t hook_site;
    uint32_t pass; /* with a timeline, a block's number once a sample has fallen in it */
    uint32_t level;
    uint32_t counter; /* 0 if the entry is free */
    uint32_t parent;
    uint32_t is_recursive;
    uint32_t next;
    uint32_t untimed_callees;
    uint32_t depth;
};

/* A trace point or block. Its name is followed by its file. */
struct gmon_trace {
    struct gmon_chunk chunk;
    uint32_t kind;
    uint32_t line;
    char name[];
};

struct gmon_timebase {
    struct gmon_chunk chunk;
    uint64_t ticks_per_second;
    uint64_t hook_cost;     /* in sixteenths of a tick */
    uint64_t untimed_calls; /* counted, but nested too deeply to be timed */
};

/* Whoever sets the header's `paused` brings these up to date first; pauses.h says how. */
struct gmon_pauses {
    uint64_t in_ticks;
    uint64_t in_time;
    uint64_t
        order; /* for forked processes: twice the number of orders, plus one if it is to pause */
};

/* The stretch of time that the recording covers. */
struct gmon_span {
    struct gmon_chunk chunk;
    uint64_t start; /* since the epoch */
    uint64_t elapsed;
    uint64_t earlier_cpu_time; /* that the process had used before `start`, and any exec */
    struct gmon_pauses pauses;
};

/* On the wall clock, a thread's wait that has not ended, and so is not yet in its arc's weight. */
struct gmon_wait {
    struct gmon_chunk chunk;
    uint64_t start;   /* since the epoch, less the pauses until then */
    uint64_t added;   /* to the arcs, by a reader that knew how long it had lasted */
    uint32_t arc;     /* 0 if the thread is not waiting */
    uint32_t subject; /* these three as in a moment */
    uint32_t thread;
    uint32_t pass;
};

struct gmon_timeline {
    struct gmon_chunk chunk;
    uint64_t origin;      /* the span's start, on CLOCK_MONOTONIC. Earlier moments are void. */
    uint64_t lost_weight; /* that is in the arcs, but found no room here */
    uint32_t least_level; /* older moments below it are void */
    uint32_t was_thinned; /* before it was written again, by a merge */
};

enum {
    GMON_MOMENT_LEVEL = 63, /* the bits of its rank */
    GMON_MOMENT_IS_PASS = 64,
    GMON_MOMENT_IS_FAVOURED = 128, /* its level was raised by the next, for being in a slow pass */
    GMON_FAVOUR = 8,
};

/* A sample, a wait or a pass through a block, with the time at which it ended. moments.h has the
 * rules. */
struct gmon_moment {
    uint64_t time;    /* on CLOCK_MONOTONIC */
    uint64_t weight;  /* or the pass's length */
    uint32_t subject; /* an arc of either kind, or the block's gmon_trace */
    uint32_t thread;  /* its id */
    uint32_t pass; /* the innermost that the sample is in, or this one; 0 if that has no sample */
    union {
        uint32_t samples;
        uint32_t outer_pass;
    };
    uint32_t rank;
    uint32_t check;
};

enum { GMON_SLOWEST_PASSES = 16, GMON_OCTAVES = 60, GMON_OCTAVE_STEPS = 32 };

/* How long one thread's passes through a block took, in ticks. */
struct gmon_lengths {
    struct gmon_chunk chunk;
    uint64_t calls_at_reset; /* it is void unless this is its counter's */
    uint64_t pace;           /* these two are the writer's own */
    uint64_t least_slow;
    uint64_t slow_lengths[GMON_SLOWEST_PASSES]; /* 0 if the place is free */
    uint64_t slow_times[GMON_SLOWEST_PASSES];   /* these three as in a moment */
    uint32_t slow_threads[GMON_SLOWEST_PASSES];
    uint32_t slow_passes[GMON_SLOWEST_PASSES];
    uint32_t octaves[GMON_OCTAVES];
};

struct gmon_octave {
    struct gmon_chunk chunk;
    uint64_t counts[GMON_OCTAVE_STEPS];
};

/* A port's sample or counted call. Addresses are as the processor gave them. */
struct gmon_hit {
    uint32_t from;  /* the link register, or the return address in the caller */
    uint32_t to;    /* the program counter, or the return address in the callee */
    uint32_t count; /* 0 if the slot is free. A sample's is above the number of its thread. */
};

enum { GMON_HIT_THREAD_BITS = 8, GMON_HIT_THREAD_MASK = (1 << GMON_HIT_THREAD_BITS) - 1 };

/* Two hash tables: the samples, then the calls. Threads are numbered from 1, as their chunks come.
 */
struct gmon_hits {
    struct gmon_chunk chunk;
    uint32_t sample_slots;
    uint32_t call_slots;
    struct gmon_hit slots[];
};

/* What a port says of its cells. Times are in ticks, on the clock of its blocks. */
struct gmon_pool {
    struct gmon_chunk chunk; /* its count is 1 if the profile was merged, and never had cells */
    uint64_t variance;       /* that keeping only some stacks has added, in samples squared */
    uint64_t self_variance;  /* and that a full table had, before a merge */
    uint64_t start;
    uint64_t end;
    uint64_t ticks_per_second; /* 0 if it keeps no timeline */
};

/* A stack is a chain of cells with these kinds, in this order. cells.h has the rest. */
enum gmon_cell_kind {
    GMON_CELL_FREE,
    GMON_CELL_THREAD,
    GMON_CELL_WORD,
    GMON_CELL_FRAME_POINTER,
    GMON_CELL_LINK,
    GMON_CELL_PC,
    GMON_CELL_LANDMARK,
    GMON_CELL_EXACT_PC,
    GMON_CELL_TALLY,
    GMON_CELL_MOMENT,
    GMON_CELL_BLOCK,
    GMON_CELL_PASS,
};

struct gmon_cell {
    uint32_t value;
    uint16_t parent; /* cells are numbered from 0, and the first stays free */
    uint16_t tag;    /* its kind, above a detail */
    uint16_t next;   /* these two are the writer's own, except in a moment or a pass */
    uint16_t uses;
};

/* So many of a block's passes had lengths in one step, on a port. */
struct gmon_step {
    uint32_t key; /* the block's gmon_trace, and the step */
    uint32_t count;
};

_Static_assert(sizeof(struct gmon_header) == 136, "the header has no padding");
_Static_assert(sizeof(struct gmon_arc) == 40, "an arc has no padding");
_Static_assert(sizeof(struct gmon_moment) == 40, "a moment has no padding");
_Static_assert(sizeof(struct gmon_module) == 96, "a module has no padding");

#endif
