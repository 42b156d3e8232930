/* How much of the truth a profile holds. */
#ifndef GMONPROF_SUMMARY_H
#define GMONPROF_SUMMARY_H

#include "model/profile.h"

#define ERRORS_IN_A_MARGIN 1.96

struct summary {
    const struct profile *profile;
    guint64 weight; /* after the filters */
    guint64 samples;
    guint64 waiting_weight;
    guint64 cut_weight;
    guint64 cut_samples;
    guint64 doubtful_weight;  /* that samples in step with the program may have misplaced */
    guint64 nameless_weight;  /* in generated code that no perf map names */
    double effective_samples; /* of equal weight, that would be as precise */
    double caller_variance;   /* on a port, the inverse of the stacks that totals rest on */
    guint64 held_off_weight;  /* on a port, with interrupts masked or in another's handler */
    guint threads;
    guint processes;

    /* Of the whole processes, whatever the filters. */
    guint64 unfiltered_weight;
    guint64 available; /* the time that there was to sample */
    guint64 elapsed;   /* from each run's start to its end */
    guint64 cpu_time;
    guint64 excess_running; /* that the wall clock shows, beyond the CPU time and beyond chance */
    guint64 unfiltered_samples;
    guint64 sampled_weight;
    guint64 estimated_weight;
    guint64 paused_weight;
    guint64 dropped_weight;
    guint64 dropped_samples;
    guint64 dropped_calls;
    guint64 untimed_calls;
    struct {
        double seconds;
        double expected_samples;
        guint64 samples;
    } on_ticks;                  /* the part that the kernel's tick sampled */
    guint64 unrecorded_children; /* CPU time of children that left no recording */
    guint64 unrecorded_earlier;  /* that the first process used before an exec */
    guint live_processes;
    guint killed_processes;
    const struct process *main_process;
    const struct process *hung_process; /* one that has a last_wait */
    bool is_wall_time;
    bool has_states;  /* running and waiting */
    bool has_elapsed; /* and does not just take it to be the available time */
    bool was_slowed;  /* to keep within the library's budget */
    bool was_crowded;
    bool counts_instructions;
    bool is_exact;       /* every instruction was counted */
    bool has_recordings; /* and not only gmon.out files */
    bool has_stacks;
    bool has_calls;
    bool is_from_a_port;
    bool has_shared_tick; /* a port sampled at the program's own tick */
};

struct summary summary_of(const struct profile *profile);

/* Widens the margins of self time that includes hidden functions'. */
void summary_allow_for_hiding(struct summary *summary);

static inline double summary_share(const struct summary *summary, guint64 weight)
{
    return summary->weight ? (double)weight / (double)summary->weight : 0;
}

/* Samples for each second that they weigh, whatever the filters. */
double summary_achieved_rate(const struct summary *summary);

/* A weight with its unit. To g_free. */
char *summary_amount(const struct summary *summary, guint64 weight);

/* For a column of those. */
static inline const char *summary_amount_title(const struct summary *summary)
{
    return summary->counts_instructions ? "instr." : "time";
}

/* The standard error of that share. */
double summary_error(const struct summary *summary, guint64 weight);

/* The part of every margin that is not due to chance. */
double summary_doubt(const struct summary *summary);

/* Half the width of its 95% interval. */
static inline double summary_margin(const struct summary *summary, guint64 weight)
{
    return MIN(ERRORS_IN_A_MARGIN * summary_error(summary, weight), 1);
}

/* On a port, the share that may be missing from any total, since its stacks were cut. */
static inline double summary_unknown_callers(const struct summary *summary)
{
    return summary->is_from_a_port ? summary_share(summary, summary->cut_weight) : 0;
}

/* Then too much is missing for a margin to mean anything. */
static inline bool summary_has_lower_bounds(const struct summary *summary)
{
    return summary_unknown_callers(summary) > 0.05;
}

/* The margin of a weight that depends on stacks, but for `self` of it. */
double summary_total_margin(const struct summary *summary, guint64 total, guint64 self);

/* The standard error of the weight itself. The unfiltered total is measured exactly, unless it
 * comes from bursts. */
double summary_time_error(const struct summary *summary, guint64 weight);

/* In sentences, for the top of a report. To g_strfreev. */
char **summary_describe(const struct summary *summary);

const char *summary_clock_name(const struct process *process);

#endif
