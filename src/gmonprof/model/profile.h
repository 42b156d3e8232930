/* The one model that every command works on: the stacks of any number of processes, as a tree of
 * code addresses. Weights are in nanoseconds, or all in executed instructions. All text has been
 * through text_make_safe, but for the paths that are opened. The profile owns everything that it
 * points to. */
#ifndef GMONPROF_PROFILE_H
#define GMONPROF_PROFILE_H

#include "format.h"

#include <glib.h>
#include <stdbool.h>

#define PROFILE_ERROR g_quark_from_static_string("gmonprof")
#define FAIL(error, ...) (g_set_error(error, PROFILE_ERROR, 0, __VA_ARGS__), false)

#define NS_PER_SECOND 1e9
#define NO_NODE G_MAXUINT32
#define NAMELESS_GENERATED_CODE "[generated code]"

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
    guint64 untimed_calls;
    double hook_ns;          /* that was taken out of the timings for each entry and each exit */
    guint32 parts;           /* of a port's profile, that have been read */
    double pooling_variance; /* that a port's full table added to the weights */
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
    struct binary *binary; /* set by symbolize */
    bool is_lost;          /* its file was not found, so none of its code has a name */
    bool is_pure_go;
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

enum site_kind { SITE_CODE, SITE_STUB, SITE_CUT, SITE_UNSAMPLED, SITE_DROPPED, SITE_KINDS };

struct site {
    guint64 address; /* first, as the key of its table */
    guint id;
    enum site_kind kind;
    struct module *module;
    /* Set by symbolize: the function at the address, then those inlined in it. */
    const struct location **locations;
    guint location_count;
};

/* A node comes after its parent. */
struct node {
    guint64 weight; /* of the stacks that end here */
    guint32 samples;
    guint32 parent;
    guint32 site;
    guint32 thread;
};

/* A counted call, a taken branch, or a run of instructions. */
struct call {
    const struct process *process;
    const struct site *from;
    const struct site *to;
    guint64 count;
};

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

    GStringChunk *strings;
    GHashTable *modules_by_key;
    GHashTable *functions_by_key;
    GHashTable *locations;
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

static inline bool process_counts_instructions(const struct process *process)
{
    return process->header.clock == GMON_CLOCK_INSTRUCTIONS;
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
