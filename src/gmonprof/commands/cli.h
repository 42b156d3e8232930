/* What the commands share: options, messages and loading a profile. */
#ifndef GMONPROF_CLI_H
#define GMONPROF_CLI_H

#include "input/load.h"

#include <stdio.h>

enum { EXIT_REGRESSION = 1, EXIT_TROUBLE = 2 };

struct command {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *examples;
    /* Returns the exit status. If it sets `error`, that is printed. */
    int (*run)(const struct command *command, char **arguments, GError **error);
};

extern const struct command record_command, report_command, callers_command, annotate_command,
    diff_command, compare_command, html_command, top_command, view_command, pause_command,
    resume_command, merge_command, export_command, spikes_command;

/* Returns the arguments that are not options, to g_strfreev. With `load`, the filters and the
 * options for symbols are taken too. Options end at the first argument if `stops_early`. */
char **cli_parse(const struct command *command, char **arguments, const GOptionEntry *entries,
                 struct load_options *load, bool stops_early, GError **error);

/* The index of `value` among the null-terminated `choices`, whatever its case, or -1. */
int cli_choose(const char *option, const char *value, const char *const *choices, GError **error);

/* A null `text` leaves `time` as it is. */
bool cli_parse_time(const char *option, const char *text, guint64 *time, GError **error);

/* Likewise. With no `count`, it only checks. */
bool cli_parse_count(const char *option, char *text, guint most, guint *count, GError **error);

/* The default for --limit: a screenful on a terminal, and otherwise all. */
guint cli_limit(int given, bool shows_all);

void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Changes our limits and signals in ways that a command must not inherit. */
void cli_prepare_to_read(void);

/* Loads, and prints the warnings. */
struct profile *cli_load(char *const *paths, const struct load_options *options, GError **error);

/* Prints the warnings from that index on. */
void cli_warn(const struct profile *profile, guint first);

/* clang-format off */
#define CLI_HEADING(text) {"", 0, 0, G_OPTION_ARG_NONE, NULL, text, NULL}
#define CLI_JSON_OPTION(flag) {"json", 0, 0, G_OPTION_ARG_NONE, flag, "Write JSON, for scripts", NULL}
#define CLI_IDLE_OPTION(load) \
    {"idle", 0, 0, G_OPTION_ARG_NONE, &(load).shows_idle_threads, "Show the threads that only idle too", NULL}
#define CLI_SHORT_NAMES_OPTION \
    {"short-names", 0, 0, G_OPTION_ARG_NONE, &report_shortens_names, "Shorten C++ names in a pipe too, as on a terminal", NULL}
#define CLI_SOURCE_OPTION(directory) \
    {"source-dir", 0, 0, G_OPTION_ARG_FILENAME, directory, "Look for source files under DIR", "DIR"}
#define CLI_LIMIT_OPTION(count) \
    {"limit", 'n', 0, G_OPTION_ARG_INT, count, "Show at most N rows; 0 for all", "N"}
/* clang-format on */

#endif
