/* The reports. */
#ifndef GMONPROF_REPORTS_H
#define GMONPROF_REPORTS_H

#include "model/excerpt.h"
#include "model/finding.h"
#include "model/totals.h"
#include "model/tree.h"
#include "model/verdict.h"
#include "report/json_fields.h"
#include "report/short_names.h"
#include "report/table.h"
#include "symbols/symbolize.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };

struct report {
    const struct profile *profile;
    struct summary summary;
    struct screen screen;
    struct json *json; /* if set, it is written in place of text */
    guint limit;       /* on rows; 0 for none */
};

/* Even where they would otherwise be whole, as in a pipe. */
extern gboolean report_shortens_names;

/* Prints nothing. It is to report_end. */
struct report report_new(const struct profile *profile, struct screen screen, guint limit);

/* Prints the summary, or starts the JSON with it. */
struct report report_begin(const struct profile *profile, bool as_json, guint limit);
void report_end(struct report *report);

void report_flat(const struct report *report, enum grouping grouping, bool sorts_by_total);
/* Prints nothing unless most of the time is in the system's code. */
void report_own_code(const struct report *report);
void report_tree(const struct report *report, enum tree_shape shape, double least_percent);
void report_timings(const struct report *report);
void report_waits(const struct report *report);
void report_wait_json(struct json *json, const char *kind_key, const struct wait *wait);

/* A `slice` of 0 is one that gives about twenty rows. Fails if there would be too many. */
bool report_choose_slice(const struct profile *profile, guint64 *slice, GError **error);
void report_slices(const struct report *report, guint64 slice);

/* These two list only what is in the excerpt, but judge it by the whole run. */
void report_spikes(const struct report *report, const struct excerpt *excerpt, bool shows_all);
void report_slow_passes(const struct report *report, const struct excerpt *excerpt);

/* The part of a diff that is about calls and timings, if either side has any. */
void report_counted_changes(const struct report *report, const struct runs runs[2]);
/* Its file and line, or else its module. To g_free. */
char *report_timing_place(const struct timing *timing);
void report_callers(const struct report *report, const struct function *function);

/* `roots` are directories to look for the source in, null-terminated. `asked` may name a line to
 * mark. */
void report_annotated(const struct report *report, const struct function *function,
                      const char *const *roots, const struct finding *asked);

/* Prints nothing if it fails. */
bool report_instructions(const struct report *report, const struct function *function,
                         const char *const *roots, const struct symbol_options *symbols,
                         GError **error);

/* `verdict` is null if there is no threshold. */
void report_diff(const struct changes *changes, const struct verdict *verdict, enum format format,
                 guint limit);

/* With null `roots`, the page has no text from the source. */
void report_html(const struct profile *profile, const struct profile *base,
                 const char *const *roots, FILE *out);

/* Heads the part of a report that is about one function. In JSON it opens an object, which the
 * caller closes. */
void report_function_heading(const struct report *report, const struct function *function,
                             guint64 self, guint64 total);

/* The same, for which it finds the figures. */
void report_function(const struct report *report, const struct function *function);

/* Says how many rows the limit has left out. */
void report_omitted(const struct report *report, guint rows);

static inline guint report_rows(const struct report *report, guint rows)
{
    return report->limit ? MIN(report->limit, rows) : rows;
}

#endif
