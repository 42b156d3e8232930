/* The fields that the reports' JSON has in common. */
#ifndef GMONPROF_JSON_FIELDS_H
#define GMONPROF_JSON_FIELDS_H

#include "model/summary.h"
#include "report/json_writer.h"

void json_seconds(struct json *json, const char *key, double nanoseconds);

/* The key is the prefix and then "seconds" or "instructions". */
void json_weight(struct json *json, const char *prefix, const struct summary *summary,
                 guint64 weight);

/* Its name and module. */
void json_function(struct json *json, const struct function *function);

/* Its counted calls, if it has any. */
void json_calls(struct json *json, const struct function *function);

void json_summary(struct json *json, const char *key, const struct summary *summary);

#endif
