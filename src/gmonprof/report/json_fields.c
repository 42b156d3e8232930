#include "report/json_fields.h"

#include "model/advice.h"

void json_seconds(struct json *json, const char *key, double nanoseconds)
{
    json_real(json, key, nanoseconds / NS_PER_SECOND);
}

void json_weight(struct json *json, const char *prefix, const struct summary *summary,
                 guint64 weight)
{
    g_autofree char *key =
        g_strconcat(prefix, summary->counts_instructions ? "instructions" : "seconds", NULL);

    if (summary->counts_instructions)
        json_count(json, key, weight);
    else
        json_seconds(json, key, (double)weight);
}

void json_function(struct json *json, const struct function *function)
{
    json_text(json, "name", function->name);
    json_text(json, "module", function->module ? function->module->name : NULL);
}

void json_calls(struct json *json, const struct function *function)
{
    if (function->calls)
        json_count(json, "calls", function->calls);
    if (function->recursive_calls)
        json_count(json, "recursive_calls", function->recursive_calls);
}

void json_summary(struct json *json, const char *key, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    g_autoptr(GPtrArray) advice = g_ptr_array_new_with_free_func(g_free);

    if (summary->main_process->header.clock == GMON_CLOCK_INTERRUPT)
        advice_add_for_port(summary, advice);
    else if (summary->has_stacks)
        advice_add(summary, advice);
    json_open_object(json, key);
    json_text(json, "command", summary->main_process->command);
    json_text(json, "clock", summary_clock_name(summary->main_process));
    json_count(json, summary->counts_instructions ? "period" : "hz",
               summary->main_process->header.rate);
    if (summary->has_stacks)
        json_real(json, "achieved_hz", summary_achieved_rate(summary));
    json_count(json, "processes", summary->processes);
    json_count(json, "threads", summary->threads);
    json_weight(json, "", summary, summary->weight);
    json_count(json, "samples", summary->samples);
    json_weight(json, "elapsed_", summary, summary->elapsed);
    if (summary->has_elapsed && summary->has_stacks)
        json_seconds(json, "cpu_seconds", (double)summary->cpu_time);
    if (summary->has_states) {
        json_seconds(json, "running_seconds", (double)(summary->weight - summary->waiting_weight));
        json_seconds(json, "waiting_seconds", (double)summary->waiting_weight);
    }
    if (profile->shown.is_narrowed) {
        json_seconds(json, "from_seconds", (double)profile->shown.from);
        json_seconds(json, "to_seconds", (double)profile->shown.to);
    }
    json_weight(json, "available_", summary, summary->available);
    json_weight(json, "sampled_", summary, summary->sampled_weight);
    json_weight(json, "estimated_", summary, summary->estimated_weight);
    json_weight(json, "paused_", summary, summary->paused_weight);
    json_weight(json, "unrecorded_children_", summary, summary->unrecorded_children);
    json_weight(json, "unrecorded_earlier_", summary, summary->unrecorded_earlier);
    json_weight(json, "doubtful_", summary, summary->doubtful_weight);
    json_weight(json, "cut_", summary, summary->cut_weight);
    json_count(json, "cut_stacks", summary->cut_samples);
    if (summary->is_from_a_port)
        json_flag(json, "totals_are_lower_bounds", summary_has_lower_bounds(summary));
    json_weight(json, "dropped_", summary, summary->dropped_weight);
    json_count(json, "dropped_stacks", summary->dropped_samples);
    json_count(json, "dropped_calls", summary->dropped_calls);
    json_count(json, "untimed_calls", summary->untimed_calls);
    json_open_array(json, "advice");
    for (guint i = 0; i < advice->len; i++)
        json_text(json, NULL, g_ptr_array_index(advice, i));
    json_close(json);
    json_open_array(json, "warnings");
    for (guint i = 0; i < profile->warnings->len; i++)
        json_text(json, NULL, g_ptr_array_index(profile->warnings, i));
    json_close(json);
    json_close(json);
}
