#include "model/advice.h"

#include "model/text.h"

static const double NOTABLE_SHARE = 0.05;
static const double MOST = 0.5;

/* Less is lost in the margins, or comes of the few frames that it takes to notice a loop. */
static char *explain_lockstep(const struct summary *summary)
{
    double doubt = summary_doubt(summary);

    if (doubt < NOTABLE_SHARE / 2 || doubt < summary_margin(summary, summary->weight / 2) * 0.7)
        return NULL;
    return g_strdup_printf("the split of %.0f%% of the time cannot be trusted: %s", 100 * doubt,
                           summary->main_process->header.clock == GMON_CLOCK_PERF
                               ? "some of the work may keep step with the kernel's tick, which "
                                 "times system calls; use --clock wall"
                               : "the work keeps step with the kernel's tick; allow perf events "
                                 "and use --clock perf, or "
                                 "use --clock wall");
}

static char *explain_excess_running(const struct summary *summary)
{
    g_autofree char *time = text_duration((double)summary->excess_running);

    if (!summary->excess_running)
        return NULL;
    return g_strdup_printf(
        "%s of what is shown as running was waiting: the wall clock's ticks disturb "
        "threads that queue for a lock or often sleep; the margins cover it",
        time);
}

static char *explain_crowding(const struct summary *summary)
{
    if (!summary->was_crowded)
        return NULL;
    return g_strdup_printf("the recording %s; raise GMON_MEMORY",
                           summary->dropped_weight
                               ? "is full, so new stacks were dropped"
                               : "is nearly full, so new stacks lost their callers");
}

static char *explain_generated_code(const struct summary *summary)
{
    double share = summary_share(summary, summary->nameless_weight);

    if (share < NOTABLE_SHARE)
        return NULL;
    return g_strdup_printf("%.0f%% is in generated code that no perf map names; use node "
                           "--perf-basic-prof, python -X perf, or java "
                           "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit",
                           100 * share);
}

static char *explain_go(const struct summary *summary)
{
    const struct module *program = summary->main_process->program;

    if (!program || !program->names.file.is_pure_go)
        return NULL;
    return g_strdup_printf(
        "%s has no samples: it is a Go program, which hides its threads unless it "
        "uses cgo; add import \"C\" to it, or use runtime/pprof",
        program->name);
}

static char *explain_cuts(const struct summary *summary)
{
    if (summary->was_crowded || summary_share(summary, summary->cut_weight) < MOST)
        return NULL;
    return g_strdup("most stacks are cut, so totals are too low; raise GMON_DEPTH if they are "
                    "deep, or build with -fasynchronous-unwind-tables");
}

static char *explain_last_wait(const struct summary *summary)
{
    const struct process *process = summary->hung_process;

    if (!process || process->is_live)
        return NULL;
    return g_strdup_printf("%s ended while %s waited in %s, for how long is not known; gmonprof "
                           "record would have timed it",
                           process->label, site_innermost(process->last_wait[1])->function->name,
                           site_innermost(process->last_wait[0])->function->name);
}

void advice_add_for_port(const struct summary *summary, GPtrArray *lines)
{
    if (summary->has_shared_tick)
        g_ptr_array_add(lines,
                        g_strdup("no share can be trusted: samples came at the program's own tick, "
                                 "and miss the work that it starts; define gmon_timer to give the "
                                 "profiler another timer"));
}

void advice_add(const struct summary *summary, GPtrArray *lines)
{
    /* A sample that Go's start may have had says nothing of stacks. */
    char *const found[] = {explain_excess_running(summary) ?: explain_lockstep(summary),
                           explain_crowding(summary), explain_generated_code(summary),
                           explain_go(summary) ?: explain_cuts(summary),
                           explain_last_wait(summary)};

    for (gsize i = 0; i < G_N_ELEMENTS(found); i++)
        if (found[i])
            g_ptr_array_add(lines, found[i]);
}
