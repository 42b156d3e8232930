/* Stalls: in any code, or in the passes through a block. */
#include "model/spikes.h"
#include "model/slow_passes.h"
#include "model/text.h"
#include "model/timeline.h"
#include "model/waits.h"
#include "report/reports.h"

enum { INDENTATION = 4, OUTER_FRAMES = 3, INNER_FRAMES = 6, NS_PER_MS = 1000000 };

static void write_stack(struct json *json, const struct paths *paths, guint32 path)
{
    g_autoptr(GPtrArray) functions = paths_functions(paths, path);

    json_open_array(json, "stack");
    for (guint i = 0; i < functions->len; i++)
        json_text(json, NULL, ((const struct function *)g_ptr_array_index(functions, i))->name);
    json_close(json);
}

static void print_indented(const struct report *report, enum style style, const char *text)
{
    struct screen narrower = report->screen;

    narrower.indentation = INDENTATION;
    screen_line(&narrower, style, text);
}

/* From main on, and on a terminal only its ends and the part around `subject`. */
static void print_stack(const struct report *report, const struct paths *paths, guint32 path,
                        const struct function *subject)
{
    g_autoptr(GPtrArray) functions = paths_functions(paths, path);
    g_autoptr(GString) line = g_string_new("");
    guint middle = 0;
    guint first = 0;

    g_ptr_array_find(functions, subject, &middle);
    for (guint i = 0; i <= middle && i < functions->len; i++)
        first =
            g_str_equal(((const struct function *)g_ptr_array_index(functions, i))->name, "main")
                ? i
                : first;
    for (guint i = first, end = first; i < functions->len; i = end) {
        const struct function *function = g_ptr_array_index(functions, i);
        g_autofree char *name = screen_outline(&report->screen, function);

        while (end < functions->len && g_ptr_array_index(functions, end) == function)
            end++;
        bool is_shown = !report->screen.width || i < first + OUTER_FRAMES ||
                        end + INNER_FRAMES > functions->len ||
                        (end + OUTER_FRAMES > middle && i <= middle + OUTER_FRAMES);
        if (is_shown || !g_str_has_suffix(line->str, " ..."))
            g_string_append_printf(line, "%s%s", line->len ? " > " : "", is_shown ? name : "...");
        if (is_shown && end > i + 1)
            g_string_append_printf(line, " (%u deep)", end - i);
    }
    print_indented(report, STYLE_FAINT, line->str);
}

static char *name_thread(const struct report *report, const struct thread *thread, guint32 id,
                         const struct process *process)
{
    bool names_process = report->summary.processes > 1 && id != process->header.pid;

    return g_strdup_printf("thread %s%s%u%s%s", thread ? thread->name : "", thread ? " " : "", id,
                           names_process ? " of " : "", names_process ? process->label : "");
}

static void write_place(struct json *json, guint64 start, guint64 end, const struct thread *thread,
                        guint32 id, const struct process *process)
{
    json_seconds(json, "start_seconds", (double)start);
    json_seconds(json, "end_seconds", (double)end);
    json_seconds(json, "seconds", (double)(end - start));
    json_text(json, "thread", thread ? thread->name : NULL);
    json_count(json, "tid", id);
    json_count(json, "pid", process->header.pid);
}

static void write_spike(struct json *json, const struct paths *paths, const struct spike *spike)
{
    static const char *const settings[] = {"amid work", "before work", "start or exit"};

    json_open_object(json, NULL);
    write_place(json, spike->start, spike->end, spike->thread, spike->thread_id,
                spike->thread->process);
    json_function(json, spike->function);
    json_seconds(json, "running_seconds", (double)(spike->weight - spike->waiting));
    if (2 * spike->waiting > spike->weight)
        report_wait_json(json, "wait", spike->wait);
    json_real(json, "percent_elsewhere", 100 * spike->share_elsewhere);
    json_text(json, "setting", settings[spike->setting]);
    write_stack(json, paths, spike->path);
    json_close(json);
}

static void print_spike(const struct report *report, const struct paths *paths,
                        const struct spike *spike)
{
    static const char *const settings[] = {"", "; before the thread's usual work",
                                           "; at start or exit"};
    g_autofree char *length = text_duration((double)(spike->end - spike->start));
    g_autofree char *start = text_instant(spike->start);
    g_autofree char *name = screen_outline(&report->screen, spike->function);
    g_autofree char *thread =
        name_thread(report, spike->thread, spike->thread_id, spike->thread->process);
    bool waited = 2 * spike->waiting > spike->weight;
    g_autofree char *part = text_duration((double)MIN(
        waited ? spike->waiting : spike->weight - spike->waiting, spike->end - spike->start));
    g_autofree char *wait = waited ? waits_name(spike->wait) : NULL;
    g_autofree char *heading = g_strdup_printf("%s at %s in %s, %s", length, start, name, thread);
    g_autofree char *detail = g_strdup_printf(
        "%s %s%s; %.1f%% of the rest of the run%s", part, waited ? "waiting: " : "running",
        wait ?: "", 100 * spike->share_elsewhere, settings[spike->setting]);

    screen_line(&report->screen, STYLE_BOLD, heading);
    print_indented(report, STYLE_PLAIN, detail);
    print_stack(report, paths, spike->path, spike->function);
}

static void print_closer_look(const struct report *report, const struct spike *spike)
{
    guint64 from_ms = spike->start / NS_PER_MS;
    guint64 to_ms = spike->end / NS_PER_MS + 1;
    g_autofree char *line =
        g_strdup_printf("for all of the first: gmonprof report --from %.3f --to %.3f --thread %u",
                        (double)from_ms / 1000, (double)to_ms / 1000, spike->thread_id);

    if (spike->thread->id) /* or else --thread cannot pick it */
        screen_line(&report->screen, STYLE_FAINT, line);
}

static void print_spike_notes(const struct report *report, const struct spike *first, guint hidden)
{
    g_autofree char *edges =
        g_strdup_printf("%u more at a process's start or exit; --all shows them", hidden);

    if (first)
        print_closer_look(report, first);
    else
        screen_line(
            &report->screen, STYLE_PLAIN,
            "no spikes: no thread stayed for long in code that is rare in the rest of the run");
    if (hidden)
        screen_line(&report->screen, STYLE_FAINT, edges);
    if (!first && !report->summary.is_wall_time)
        screen_line(&report->screen, STYLE_FAINT,
                    "a stall that was a wait shows only with gmonprof record --clock wall");
}

void report_spikes(const struct report *report, const struct excerpt *excerpt, bool shows_all)
{
    g_autoptr(Paths) paths = paths_of(report->profile);
    g_autoptr(GArray) spikes = spikes_find(report->profile, paths);
    const struct spike *first = NULL;
    guint count = 0;
    guint hidden = 0;

    if (report->json)
        json_open_array(report->json, "spikes");
    for (guint i = 0; i < spikes->len; i++) {
        const struct spike *spike = &g_array_index(spikes, struct spike, i);
        if (!excerpt_overlaps(excerpt, spike->start, spike->end) ||
            spike->end - spike->start <= excerpt->slower_than)
            continue;
        if (spike->setting == SPIKE_AT_START_OR_EXIT && !shows_all) {
            hidden++;
            continue;
        }
        first = first ?: spike;
        count++;
        if (report_rows(report, count) < count)
            continue;
        if (report->json)
            write_spike(report->json, paths, spike);
        else
            print_spike(report, paths, spike);
    }
    if (report->json) {
        json_close(report->json);
        return;
    }
    report_omitted(report, count);
    print_spike_notes(report, first, hidden);
}

static void write_pass(struct json *json, const struct paths *paths, const struct slow_pass *slow)
{
    json_open_object(json, NULL);
    write_place(json, pass_start(&slow->pass), slow->pass.time, slow->thread, slow->pass.thread_id,
                slow->process);
    json_flag(json, "ended", !slow->pass.is_open);
    json_count(json, "samples", slow->samples);
    json_open_array(json, "causes");
    for (guint i = 0; i < slow->causes->len; i++) {
        const struct cause *cause = &g_array_index(slow->causes, struct cause, i);
        json_open_object(json, NULL);
        if (cause->function)
            json_function(json, cause->function);
        else
            json_text(json, "name", "[not sampled]");
        json_seconds(json, "seconds", (double)cause->spent);
        json_seconds(json, "usual_seconds", (double)cause->usual);
        if (cause->wait)
            report_wait_json(json, "wait", cause->wait);
        write_stack(json, paths, cause->path);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void print_cause(const struct report *report, const struct paths *paths,
                        const struct cause *cause)
{
    g_autofree char *excess = text_duration((double)cause->spent - (double)cause->usual);
    g_autofree char *usual = text_duration((double)cause->usual);
    g_autofree char *name =
        cause->function ? screen_outline(&report->screen, cause->function) : NULL;
    g_autofree char *wait = cause->wait ? waits_name(cause->wait) : NULL;
    g_autofree char *line =
        name ? g_strdup_printf("+%s in %s%s%s (usually %s)", excess, name,
                               wait ? ", waiting: " : "", wait ?: "", usual)
             : g_strdup_printf("+%s %s", excess,
                               report->summary.is_wall_time
                                   ? "that no sample saw"
                                   : "off the CPU; gmonprof record --clock wall shows where");

    print_indented(report, STYLE_PLAIN, line);
    if (name)
        print_stack(report, paths, cause->path, cause->function);
}

static void print_pass(const struct report *report, const struct paths *paths,
                       const struct slow_pass *slow)
{
    g_autofree char *length = text_duration((double)slow->pass.length);
    g_autofree char *start = text_instant(pass_start(&slow->pass));
    g_autofree char *thread =
        name_thread(report, slow->thread, slow->pass.thread_id, slow->process);
    g_autofree char *heading = g_strdup_printf("%s at %s%s, %s", length, start,
                                               slow->pass.is_open ? " and not ended" : "", thread);

    screen_line(&report->screen, slow->causes->len ? STYLE_BOLD : STYLE_PLAIN, heading);
    for (guint i = 0; i < slow->causes->len; i++)
        print_cause(report, paths, &g_array_index(slow->causes, struct cause, i));
}

static void print_passes(const struct report *report, const struct paths *paths,
                         const struct slow_passes *found)
{
    g_autofree char *count = text_count(found->count);
    g_autofree char *median = text_duration((double)found->median);
    g_autofree char *heading = g_strdup_printf(
        "%s: %s passes, with a median of %s. %s", report->profile->shown.block, count, median,
        found->matching ? "The slowest:" : "None passes the filters.");
    bool has_unexplained = false;

    screen_line(&report->screen, STYLE_PLAIN, heading);
    for (guint i = 0; i < found->slowest->len; i++) {
        const struct slow_pass *slow = &g_array_index(found->slowest, struct slow_pass, i);
        print_pass(report, paths, slow);
        has_unexplained |= !slow->causes->len;
    }
    if (has_unexplained)
        screen_line(
            &report->screen, STYLE_FAINT,
            "where no cause is given, the excess is too small for its samples; gmonprof record "
            "--hz takes more, and gmonprof report --block NAME --slower-than TIME adds passes up");
}

void report_slow_passes(const struct report *report, const struct excerpt *excerpt)
{
    g_autoptr(Paths) paths = paths_of(report->profile);
    const struct slow_passes found =
        slow_passes_find(report->profile, paths, excerpt, report->limit);
    g_autoptr(GArray) slowest = found.slowest;

    if (!report->json) {
        print_passes(report, paths, &found);
        return;
    }
    json_text(report->json, "block", report->profile->shown.block);
    json_count(report->json, "calls", found.count);
    json_seconds(report->json, "median_seconds", (double)found.median);
    json_open_array(report->json, "spikes");
    for (guint i = 0; i < slowest->len; i++)
        write_pass(report->json, paths, &g_array_index(slowest, struct slow_pass, i));
    json_close(report->json);
}
