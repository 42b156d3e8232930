#include "view/reading.h"

#include "model/recent.h"
#include "model/timeline.h"

bool reading_take(struct reading *reading, const struct request *request, GHashTable *memory,
                  GError **error)
{
    struct profile *profile = load_profile(request->paths, &request->load, error);

    if (!profile)
        return false;
    reading_clear(reading);
    *reading = (struct reading){.profile = profile,
                                .totals = totals_by(profile, BY_FUNCTION),
                                .overall = summary_of(profile),
                                .overall_self = g_new0(guint64, profile->functions->len),
                                .is_recent = memory};
    reading->sentences = summary_describe(&reading->overall);
    for (guint i = 0; i < reading->totals->len; i++) {
        const struct total *total = g_ptr_array_index(reading->totals, i);
        reading->overall_self[((const struct function *)total->subject)->id] = total->self;
    }
    if (memory) {
        recent_take(profile, request->load.filters.excerpt, request->window, memory);
        g_ptr_array_unref(reading->totals);
        reading->totals = totals_by(profile, BY_FUNCTION);
    }
    reading->report = report_new(profile, screen_of_stdout(), 0);
    /* The doubt is of whole threads, and is taken to be spread evenly over their time. */
    reading->report.summary.doubtful_weight =
        (guint64)(summary_doubt(&reading->overall) * (double)reading->report.summary.weight);
    return true;
}

void reading_clear(struct reading *reading)
{
    if (!reading->profile)
        return;
    report_end(&reading->report);
    g_ptr_array_unref(reading->totals);
    g_free(reading->overall_self);
    g_strfreev(reading->sentences);
    g_clear_pointer(&reading->profile, profile_free);
}

char *reading_describe(const struct reading *reading, const struct request *request)
{
    const struct summary *summary = &reading->overall;
    g_autofree char *window =
        g_strdup_printf("in the last %g s", (double)request->window / NS_PER_SECOND);

    if (!summary->live_processes)
        return g_strdup("the program has ended");
    return g_strdup_printf("%s%s %s; w shows %s, q quits",
                           summary->main_process->header.paused ? "sampling is paused; " : "",
                           summary->counts_instructions ? "own instructions" : "self time",
                           request->shows_whole_run              ? "in the whole run"
                           : timeline_is_there(summary->profile) ? window
                                                                 : "since the last update",
                           request->shows_whole_run ? "what is recent" : "the whole run");
}
