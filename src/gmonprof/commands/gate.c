#include "commands/gate.h"

#include "commands/pager.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_IN_MARKDOWN = 20 };

static bool parse_threshold(char *text, double *percent, GError **error)
{
    char *end = NULL;

    *percent = g_ascii_strtod(text, &end);
    return (end > text && isfinite(*percent) && *percent >= 0 &&
            (!*g_strstrip(end) || g_str_equal(end, "%"))) ||
           FAIL(error, "--fail-above takes a percentage such as 5 or 2.5, not '%s'", text);
}

bool gate_read_options(struct gate *gate, GError **error)
{
    static const char *const formats[] = {
        [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_MARKDOWN] = "markdown", NULL};
    int format = gate->format_text ? cli_choose("--format", gate->format_text, formats, error)
                 : gate->as_json   ? FORMAT_JSON
                                   : FORMAT_TEXT;

    if (format < 0)
        return false;
    gate->format = (enum format)format;
    if (gate->as_json && format != FORMAT_JSON)
        return FAIL(error, "--json and --format %s cannot both be had", formats[format]);
    return !gate->threshold_text || parse_threshold(gate->threshold_text, &gate->threshold, error);
}

static bool are_comparable(const struct profile *old, const struct profile *new, GError **error)
{
    if (!summary_of(old).weight && !summary_of(new).weight &&
        (old->weight_before_filters || new->weight_before_filters))
        return FAIL(error, "nothing in either profile passes the filters");
    return changes_have_one_unit(old, new, error);
}

static guint choose_limit(const struct gate *gate)
{
    return gate->limit < 0 && gate->format == FORMAT_MARKDOWN
               ? ROWS_IN_MARKDOWN
               : cli_limit(gate->limit, gate->format == FORMAT_JSON);
}

int gate_conclude(const struct gate *gate, const struct profile *old, const struct profile *new,
                  bool must_judge, GError **error)
{
    if (!are_comparable(old, new, error))
        return EXIT_TROUBLE;
    g_autoptr(Changes) changes = changes_between(old, new);
    bool is_gate = gate->threshold_text;
    const struct verdict verdict =
        verdict_of(changes, is_gate ? gate->threshold : NO_THRESHOLD, gate->ignores_failure);
    g_autofree char *reason = verdict.reason;
    bool is_unjudged = verdict.outcome == UNJUDGED;

    pager_begin();
    report_diff(changes, is_gate || (must_judge && is_unjudged) ? &verdict : NULL, gate->format,
                choose_limit(gate));
    pager_end();
    if (is_unjudged) {
        cli_say("%s: %s", is_gate || must_judge ? "cannot judge" : "warning", reason);
        return is_gate || must_judge ? EXIT_TROUBLE : EXIT_SUCCESS;
    }
    if (verdict.outcome == REGRESSED || (is_gate && must_judge))
        cli_say("%s", reason);
    return verdict.outcome == REGRESSED ? EXIT_REGRESSION : EXIT_SUCCESS;
}
