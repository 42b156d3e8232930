/* JSON output, through json-c. */
#ifndef GMONPROF_JSON_H
#define GMONPROF_JSON_H

#include "model/summary.h"

#include <json.h>
#include <stdio.h>

/* A null `text` gives null. */
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_count(json_object *object, const char *key, guint64 count);
void json_set_real(json_object *object, const char *key, double real);
void json_set_seconds(json_object *object, const char *key, double nanoseconds);
/* The key is the prefix and then "seconds" or "instructions". */
void json_set_weight(json_object *object, const char *prefix, const struct summary *summary,
                     guint64 weight);

/* Each returns the new member. */
json_object *json_set_array(json_object *object, const char *key);
json_object *json_append_object(json_object *array);
/* Frees the last object, but for its text, which takes a tenth of the memory. */
void json_seal_last(json_object *array);

/* Sets name and module. */
void json_set_function(json_object *object, const struct function *function);

json_object *json_of_summary(const struct summary *summary, const struct profile *profile);

/* Frees the object. */
void json_print(json_object *object, FILE *out);

/* A string that is also safe inside a <script> element. */
void json_print_text(const char *text, FILE *out);

#endif
