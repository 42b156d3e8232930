#include "report/json.h"

#include "model/text.h"

void json_set_text(json_object *object, const char *key, const char *text)
{
    g_autofree char *safe = text ? text_make_safe(text) : NULL;

    json_object_object_add(object, key, safe ? json_object_new_string(safe) : NULL);
}

void json_set_count(json_object *object, const char *key, guint64 count)
{
    json_object_object_add(object, key, json_object_new_uint64(count));
}

void json_set_real(json_object *object, const char *key, double real)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    json_object_object_add(
        object, key,
        json_object_new_double_s(real, g_ascii_formatd(text, sizeof text, "%.10g", real)));
}

void json_set_seconds(json_object *object, const char *key, double nanoseconds)
{
    json_set_real(object, key, nanoseconds / NS_PER_SECOND);
}

void json_set_weight(json_object *object, const char *prefix, const struct summary *summary,
                     guint64 weight)
{
    g_autofree char *key =
        g_strconcat(prefix, summary->counts_instructions ? "instructions" : "seconds", NULL);

    if (summary->counts_instructions)
        json_set_count(object, key, weight);
    else
        json_set_seconds(object, key, (double)weight);
}

json_object *json_set_array(json_object *object, const char *key)
{
    json_object *array = json_object_new_array_ext(1);

    json_object_object_add(object, key, array);
    return array;
}

json_object *json_append_object(json_object *array)
{
    json_object *object = json_object_new_object();

    json_object_array_add(array, object);
    return object;
}

void json_seal_last(json_object *array)
{
    size_t last = json_object_array_length(array) - 1;
    const char *text = json_object_to_json_string_ext(json_object_array_get_idx(array, last),
                                                      JSON_C_TO_STRING_NOSLASHESCAPE);

    /* A number that is given its own text is printed as that text. */
    json_object_array_put_idx(array, last, json_object_new_double_s(0, text));
}

void json_set_function(json_object *object, const struct function *function)
{
    json_set_text(object, "name", function->name);
    json_set_text(object, "module", function->module ? function->module->name : NULL);
}

json_object *json_of_summary(const struct summary *summary, const struct profile *profile)
{
    json_object *object = json_object_new_object();

    json_set_text(object, "command", summary->main_process->command);
    json_set_text(object, "clock", summary_clock_name(summary->main_process));
    json_set_count(object, summary->counts_instructions ? "period" : "hz",
                   summary->main_process->header.rate);
    json_set_count(object, "processes", summary->processes);
    json_set_count(object, "threads", summary->threads);
    json_set_weight(object, "", summary, summary->weight);
    json_set_count(object, "samples", summary->samples);
    json_set_weight(object, "elapsed_", summary, summary->elapsed);
    json_set_weight(object, "sampled_", summary, summary->sampled_weight);
    json_set_weight(object, "estimated_", summary, summary->estimated_weight);
    json_set_weight(object, "paused_", summary, summary->paused_weight);
    json_set_weight(object, "unrecorded_children_", summary, summary->unrecorded_children);
    json_set_weight(object, "cut_", summary, summary->cut_weight);
    json_set_count(object, "cut_stacks", summary->cut_samples);
    json_set_weight(object, "dropped_", summary, summary->dropped_weight);
    json_set_count(object, "dropped_stacks", summary->dropped_samples);
    json_set_count(object, "dropped_calls", summary->dropped_calls);
    json_set_count(object, "untimed_calls", summary->untimed_calls);

    json_object *warnings = json_set_array(object, "warnings");
    for (guint i = 0; i < profile->warnings->len; i++)
        json_object_array_add(warnings,
                              json_object_new_string(g_ptr_array_index(profile->warnings, i)));
    return object;
}

void json_print(json_object *object, FILE *out)
{
    fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE), out);
    fputc('\n', out);
    json_object_put(object);
}

void json_print_text(const char *text, FILE *out)
{
    g_autofree char *safe = text_make_safe(text);
    json_object *string = json_object_new_string(safe);
    g_autoptr(GString) quoted =
        g_string_new(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));

    g_string_replace(quoted, "<", "\\u003c", 0);
    fputs(quoted->str, out);
    json_object_put(string);
}
