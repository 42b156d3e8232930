#include "report/json_writer.h"

#include "model/text.h"

#include <json.h>

struct json {
    FILE *out;
    bool for_page;
    bool needs_comma;
    GString *closers; /* of what is open, the innermost last */
};

/* Keys are ours, and need no escaping. */
static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        fputc(',', json->out);
    if (key)
        fprintf(json->out, "\"%s\":", key);
    json->needs_comma = true;
}

static void open_container(struct json *json, const char *key, char opener, char closer)
{
    begin_value(json, key);
    fputc(opener, json->out);
    g_string_append_c(json->closers, closer);
    json->needs_comma = false;
}

void json_open_object(struct json *json, const char *key)
{
    open_container(json, key, '{', '}');
}

void json_open_array(struct json *json, const char *key)
{
    open_container(json, key, '[', ']');
}

void json_close(struct json *json)
{
    fputc(json->closers->str[json->closers->len - 1], json->out);
    g_string_truncate(json->closers, json->closers->len - 1);
    json->needs_comma = true;
}

struct json *json_begin(FILE *out, bool for_page)
{
    struct json *json = g_new(struct json, 1);

    *json = (struct json){out, for_page, false, g_string_new("")};
    json_open_object(json, NULL);
    return json;
}

void json_end(struct json *json)
{
    while (json->closers->len)
        json_close(json);
    fputc('\n', json->out);
    g_string_free(json->closers, true);
    g_free(json);
}

void json_text(struct json *json, const char *key, const char *text)
{
    g_autofree char *safe = text ? text_make_safe(text) : NULL;
    json_object *string = safe ? json_object_new_string(safe) : NULL;
    g_autoptr(GString) quoted =
        g_string_new(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));

    json_object_put(string);
    if (json->for_page)
        g_string_replace(quoted, "<", "\\u003c", 0);
    begin_value(json, key);
    fputs(quoted->str, json->out);
}

void json_count(struct json *json, const char *key, guint64 count)
{
    begin_value(json, key);
    fprintf(json->out, "%" G_GUINT64_FORMAT, count);
}

void json_real(struct json *json, const char *key, double real)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    begin_value(json, key);
    fputs(g_ascii_formatd(text, sizeof text, "%.10g", real), json->out);
}

void json_flag(struct json *json, const char *key, bool flag)
{
    begin_value(json, key);
    fputs(flag ? "true" : "false", json->out);
}
