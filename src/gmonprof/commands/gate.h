/* What diff and compare share: their options, and how they end. */
#ifndef GMONPROF_GATE_H
#define GMONPROF_GATE_H

#include "commands/cli.h"
#include "report/reports.h"

struct gate {
    char *threshold_text; /* null if nothing is to fail */
    char *format_text;
    int limit;
    gboolean as_json;
    gboolean ignores_failure;
    struct load_options load;
    double threshold; /* these two are set by gate_read_options */
    enum format format;
};

/* clang-format off */
#define GATE_DEFAULTS {.limit = -1, .load.filters.may_keep_nothing = true}
#define GATE_OPTIONS(gate) \
    CLI_HEADING("The verdict:"), \
    {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &(gate).threshold_text, \
     "Exit with 1 if the total or a function grew by more than this much of the old total, " \
     "or with 2 if that cannot be judged", "PERCENT"}, \
    {"ignore-failure", 0, 0, G_OPTION_ARG_NONE, &(gate).ignores_failure, \
     "Judge even a command that failed", NULL}, \
    CLI_HEADING("Output:"), \
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &(gate).format_text, \
     "text, json, or markdown for a pull request", "FORMAT"}, \
    CLI_SHORT_NAMES_OPTION, \
    CLI_LIMIT_OPTION(&(gate).limit), \
    CLI_JSON_OPTION(&(gate).as_json)
/* clang-format on */

bool gate_read_options(struct gate *gate, GError **error);

/* Prints the comparison, and returns the exit status. With `must_judge`, profiles that cannot be
 * judged are an error even if there is no threshold. */
int gate_conclude(const struct gate *gate, const struct profile *old, const struct profile *new,
                  bool must_judge, GError **error);

#endif
