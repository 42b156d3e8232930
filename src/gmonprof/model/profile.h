/* The one model that every command works on: the stacks of any number of processes, as a tree of
 * code addresses. Weights are in nanoseconds, or all in executed instructions. All text has been
 * through text_make_safe, but for the paths that are opened. The profile owns everything that it
 * points to. */
#ifndef GMONPROF_PROFILE_H
#define GMONPROF_PROFILE_H

#include "format.h"
#include "model/names.h"

#include <glib.h>
#include <stdbool.h>

#define PROFILE_ERROR g_quark_from_static_string("gmonprof")
#define FAIL(error, ...) (g_set_error(error, PROFILE_ERROR, 0, __VA_ARGS__), false)

#define ORDER(a, b) (((a) > (b)) - ((a) < (b))) /* for a rising sort */

#define NS_PER_SECOND 1e9
#define NS_PER_MICROSECOND 1000
#define NO_NODE G_MAXUINT32
#define UNKNOWN_STATUS (-1)
#define NAMELESS_GENERATED_CODE "[generated code]"

/* A sample or a wait. Its time, like a pass's, is that of its end, counted from the run's start. */
struct event {
    guint64 time;
    guint64 length;
    guint64 weight; /* more than its length if it stands for others that were thinned out */
    guint32 node;
    guint32 thread_id; /* 0 if it is of several threads, at times unknown */
    guint32 samples;
    guint32 pass; /* the number of the innermost that it is in, or 0 */
};

/* One pass through a block. */
struct pass {
    guint64 time;
    guint64 length;
    const struct site *block;
    guint32 thread_id;
    guint32 number; /* 0 if it has no event */
    guint32 outer;
    bool is_open; /* it never ended */
};

/* So many passes through a block took about this long. */
struct length_count {
    const struct site *block;
    guint64 length;
    guint64 count;
};

/* The arrays are in the order of time, and empty unless the profile `wants_timeline`. */
struct timeline {
    bool is_kept;
    guint64 origin; /* when the process's span starts: on its host's clock, and in its run */
    guint64 start;
    guint64 lost_weight;
    guint32 thinned_level; /* 0 if every event is there */
    double unevenness;     /* the part by which unequal weights add to the variance */
    GArray *events;
    GArray *passes;
};

struct process {
    struct gmon_header header;
    const char *file; /* where it was read from */
    const char *command;
    const char *host;
    const char *label; /* the program's name, pid and rank */
    GPtrArray *problems;
    struct module *program;
    struct module *generated;        /* stands for all its code that is in no module */
    struct gmon_span span;           /* zero if the recording has none */
    const struct site *last_wait[2]; /* a call that it died in at an unknown time, and its caller */
    struct timeline timeline;
    GArray *lengths;
    GArray *ancestors; /* of struct gmon_ancestor */
    guint64 running_before_filters;
    guint64 untimed_calls;
    double hook_ns;          /* that was taken out of the timings for each entry and each exit */
    int wait_status;         /* of its run's command, if gmonprof ran that */
    guint32 parts;           /* of a port's profile, that have been read */
    double pooling_variance; /* that a port's full table added to the weights */
    double caller_variance;  /* and that its keeping only some stacks added to the totals */
    bool has_whole_stacks;   /* though it is a port's */
    bool has_stored_names;   /* by merge, or by record, which also wrote any missing gmon.out */
    bool is_live;
    bool is_gmon_out; /* which has only self time, and no exact addresses */
    bool is_selected;
};

struct thread {
    struct process *process;
    guint32 id;    /* 0 for all that share the name */
    guint32 count; /* of the threads that it stands for */
    guint32 doubtful_ms;
    const char *name;
    const char *label;
    bool is_selected;
};

struct module {
    guint id;
    const char *path;
    const char *name;
    const char *build_id;       /* in hex, or empty */
    struct gmon_module *record; /* null for generated code */
    const struct process *first_user;
    GHashTable *sites;
    struct names names;         /* those that were stored, until symbolize adds to them */
    const char *copied_symbols; /* lines as in a perf map, if the library found its file gone */
    bool is_lost; /* its file was not found, and some of its code has no name for that */
    bool has_locks;
};

struct function {
    guint id;
    const char *name;
    const char *bare_name; /* without a C++ parameter list */
    const char *symbol;    /* as the linker has it */
    const char *file;      /* null if unknown */
    guint line;
    const struct module *module; /* null for a marker, such as [cut] */
    bool is_unnamed;             /* it goes by its address */
    guint64 calls;               /* counted ones; never samples */
    guint64 recursive_calls;     /* those of them that it made itself */
};

/* Equal locations are the same pointer. */
struct location {
    struct function *function;
    const char *file;
    guint line;
};

enum site_kind {
    SITE_CODE,
    SITE_STUB,
    SITE_CUT,
    SITE_UNSAMPLED,
    SITE_DROPPED,
    SITE_HIDDEN,
    SITE_KINDS
};

struct site {
    guint64 address; /* first, as the key of its table */
    guint id;
    enum site_kind kind;
    struct module *module;
    /* Set by symbolize: the function at the address, then those inlined in it. */
    const struct location **locations;
    guint location_count;
};

/* What was waited for. Equal ones are the same pointer. */
struct wait {
    enum gmon_wait_kind kind;
    const struct module *module; /* that holds the lock, or the process's generated one; or null */
    guint64 address;
    const char *lock_name; /* set by symbolize */
};

/* A node comes after its parent. Each kind of wait of a stack has a node of its own. */
struct node {
    guint64 weight; /* of the stacks that end here */
    guint32 samples;
    guint32 parent;
    guint32 site;
    guint32 thread;
    const struct wait *wait; /* null if it ran */
};

/* A counted call, a taken branch, or a run of instructions. */
struct call {
    const struct process *process;
    const struct site *from;
    const struct site *to;
    guint64 count;
};

enum { PERCENTILES = 3 }; /* the median, the 95th and the 99th */

/* A timed function, a trace block or a trace point, in one thread or more. Times are elapsed ones.
 */
struct timing {
    const struct process *process;
    const struct site *site;
    enum gmon_counter_kind kind;
    guint64 calls;
    guint64 total;
    guint64 self;
    guint64 longest;
    guint64 percentiles[PERCENTILES]; /* set by timings_joined; 0 if unknown */
    bool has_lengths;                 /* the process's `lengths` hold its passes */
    bool lacks_self;
};

struct profile {
    GPtrArray *processes;
    GPtrArray *threads;
    GPtrArray *modules;
    GPtrArray *sites;
    GPtrArray *functions;
    GArray *nodes;
    GArray *calls;
    GArray *ranges; /* these two as an emulator saw them, in its bursts alone */
    GArray *branches;
    GArray *timings;
    GPtrArray *warnings;
    guint64 weight_before_filters;
    guint64 samples_before_filters;
    const char *module_filter; /* null for none */
    bool wants_timeline;
    bool has_hidden_frames;
    struct {
        guint64 from;
        guint64 to;
        const char *block; /* or null */
        bool is_narrowed;
        bool is_from_events; /* the weights were made again from them */
        bool lacks_counts;   /* that the whole run has */
    } shown;                 /* the part of the run that the filters keep */
    struct {
        guint threads;
        guint64 weight;
        enum gmon_wait_kind chief_wait;
    } idle; /* that were folded away */

    GStringChunk *strings;
    GHashTable *modules_by_key;
    GHashTable *functions_by_key;
    GHashTable *locations;
    GHashTable *waits;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

const char *profile_keep(struct profile *profile, const char *bytes);
/* Keeps the safe form of the formatted text. */
const char *profile_text(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);
void profile_warn(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct process *profile_add_process(struct profile *profile, const struct gmon_header *header,
                                    const char *file);
/* Call once the process has its program and command, and before it has threads. */
void profile_label_process(struct profile *profile, struct process *process);
guint32 profile_add_thread(struct profile *profile, struct process *process, guint32 id,
                           const char *name);
/* Adds it unless the process, which must be the last one, has it. */
guint32 profile_find_thread(struct profile *profile, struct process *process, guint32 id,
                            const char *name);
guint32 profile_add_node(struct profile *profile, struct node node);

/* These find the thing, or add it. */
struct module *profile_module(struct profile *profile, const struct process *process,
                              const struct gmon_module *record);
struct module *profile_generated_module(struct profile *profile, struct process *process);
struct site *profile_site(struct profile *profile, struct module *module, guint64 address);
/* A new site, already symbolized, whose function is the trace point or block. */
struct site *profile_trace_site(struct profile *profile, const char *name, const char *file,
                                guint line);
/* `scope` tells apart static functions of one name in one module. */
struct function *profile_function(struct profile *profile, const struct function *facts,
                                  const char *scope);
const struct location *profile_location(struct profile *profile, struct location location);
const struct wait *profile_wait(struct profile *profile, struct wait wait);

static inline struct node *profile_node(const struct profile *profile, guint32 index)
{
    return &g_array_index(profile->nodes, struct node, index);
}

static inline struct thread *profile_thread_of(const struct profile *profile, guint32 node)
{
    return g_ptr_array_index(profile->threads, profile_node(profile, node)->thread);
}

/* Released recordings have no span, and do not tell running from waiting. */
static inline bool process_has_states(const struct process *process)
{
    return process->header.clock == GMON_CLOCK_WALL && process->span.start;
}

static inline bool process_counts_instructions(const struct process *process)
{
    return process->header.clock == GMON_CLOCK_INSTRUCTIONS;
}

/* All its processes have one unit. */
static inline bool profile_counts_instructions(const struct profile *profile)
{
    return process_counts_instructions(g_ptr_array_index(profile->processes, 0));
}

static inline const char *module_name_of(const struct function *function)
{
    return function->module ? function->module->name : "";
}

/* Null for a kind of counter that is not a struct call. */
static inline GArray *profile_counts(const struct profile *profile, guint32 kind)
{
    return kind == GMON_COUNTER_CALL     ? profile->calls
           : kind == GMON_COUNTER_RANGE  ? profile->ranges
           : kind == GMON_COUNTER_BRANCH ? profile->branches
                                         : NULL;
}

static inline const struct location *site_innermost(const struct site *site)
{
    return site->locations[site->location_count - 1];
}

static inline bool site_is_nameless_generated(const struct site *site)
{
    return site->module && !site->module->record && site->location_count &&
           g_str_equal(site->locations[0]->function->name, NAMELESS_GENERATED_CODE);
}

/* The first sites are the markers, by kind. */
static inline struct site *profile_site_at(const struct profile *profile, guint id)
{
    return g_ptr_array_index(profile->sites, id);
}

#endif
