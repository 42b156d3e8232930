/* Writes JSON as it goes, so that memory does not grow with the output. */
#ifndef GMONPROF_JSON_WRITER_H
#define GMONPROF_JSON_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct json;

/* Opens the outermost object. Text `for_page` is also safe inside a <script> element. */
struct json *json_begin(FILE *out, bool for_page);

/* Closes all that is open, and frees the writer. */
void json_end(struct json *json);

/* In an array, `key` is null. */
void json_open_object(struct json *json, const char *key);
void json_open_array(struct json *json, const char *key);
void json_close(struct json *json);

/* A null `text` gives null. */
void json_text(struct json *json, const char *key, const char *text);
void json_count(struct json *json, const char *key, guint64 count);
void json_real(struct json *json, const char *key, double real);
void json_flag(struct json *json, const char *key, bool flag);

#endif
