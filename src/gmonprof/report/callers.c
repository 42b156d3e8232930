#include "model/walk.h"
#include "report/reports.h"

struct neighbour {
    const struct function *function;
    guint64 weight;
    guint64 calls;
    guint open_frames;
};

struct neighbours {
    const struct function *centre;
    struct neighbour *callers; /* both by function id */
    struct neighbour *callees;
    guint64 self;
    guint64 total;
    guint open_frames;
};

static void charge(struct neighbour *all, const struct function *function, const struct step *step)
{
    struct neighbour *neighbour = &all[function->id];

    neighbour->function = function;
    inclusive_add(&neighbour->weight, &neighbour->open_frames, step);
}

static void add_step(const struct step *step, void *context)
{
    struct neighbours *around = context;

    if (step->caller && step->caller->function == around->centre)
        charge(around->callees, step->frame->function, step);
    if (step->frame->function != around->centre)
        return;
    around->self += step->self;
    inclusive_add(&around->total, &around->open_frames, step);
    if (step->caller)
        charge(around->callers, step->caller->function, step);
}

static void add_calls(struct neighbours *around, const GArray *calls)
{
    for (guint i = 0; i < calls->len; i++) {
        const struct call *call = &g_array_index(calls, struct call, i);
        const struct function *from = site_innermost(call->from)->function;
        const struct function *to = call->to->locations[0]->function;

        if (to == around->centre) {
            around->callers[from->id].function = from;
            around->callers[from->id].calls += call->count;
        }
        if (from == around->centre) {
            around->callees[to->id].function = to;
            around->callees[to->id].calls += call->count;
        }
    }
}

static int heaviest_first(gconstpointer first, gconstpointer second)
{
    const struct neighbour *a = first;
    const struct neighbour *b = second;

    return ORDER(b->weight, a->weight) ?: ORDER(b->calls, a->calls);
}

static void add_json(const struct report *report, const struct neighbour *neighbour)
{
    struct json *json = report->json;

    json_open_object(json, NULL);
    json_function(json, neighbour->function);
    json_weight(json, "", &report->summary, neighbour->weight);
    json_real(json, "percent", 100 * summary_share(&report->summary, neighbour->weight));
    json_real(json, "error", 100 * summary_total_margin(&report->summary, neighbour->weight, 0));
    if (neighbour->calls)
        json_count(json, "calls", neighbour->calls);
    json_close(json);
}

static void print_list(const struct report *report, const char *title, const GArray *list)
{
    const struct summary *summary = &report->summary;
    struct table *table = TABLE_NEW("share", "±", summary_amount_title(&report->summary),
                                    summary->has_calls ? "calls" : NULL, title, "<module");

    for (guint i = 0; i < report_rows(report, list->len); i++) {
        const struct neighbour *neighbour = &g_array_index(list, struct neighbour, i);
        table_add_total(table, summary, neighbour->weight, 0);
        table_add_weight(table, &report->summary, neighbour->weight);
        if (summary->has_calls)
            table_add_count(table, neighbour->calls);
        table_add_function(table, neighbour->function);
        table_add(table, STYLE_FAINT, "%s", module_name_of(neighbour->function));
    }
    fputc('\n', report->screen.out);
    table_print(table, &report->screen);
    report_omitted(report, list->len);
}

static void show_list(const struct report *report, const char *title, const struct neighbour *all)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof *all);

    for (guint i = 0; i < report->profile->functions->len; i++)
        if (all[i].function)
            g_array_append_val(list, all[i]);
    g_array_sort(list, heaviest_first);
    if (report->json) {
        json_open_array(report->json, title + 1);
        for (guint i = 0; i < report_rows(report, list->len); i++)
            add_json(report, &g_array_index(list, struct neighbour, i));
        json_close(report->json);
    } else if (list->len) {
        print_list(report, title, list);
    }
}

void report_callers(const struct report *report, const struct function *function)
{
    g_autofree struct neighbour *callers =
        g_new0(struct neighbour, report->profile->functions->len);
    g_autofree struct neighbour *callees =
        g_new0(struct neighbour, report->profile->functions->len);
    struct neighbours around = {.centre = function, .callers = callers, .callees = callees};

    walk_frames(report->profile, add_step, &around);
    add_calls(&around, report->profile->calls);
    report_function_heading(report, function, around.self, around.total);
    show_list(report, "<callers", callers);
    show_list(report, "<callees", callees);
    if (report->json)
        json_close(report->json);
}
