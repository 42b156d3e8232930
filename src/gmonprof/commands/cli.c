#include "commands/cli.h"

#include "commands/output.h"
#include "model/text.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROWS_ON_A_TERMINAL = 30, MOST_WARNINGS = 20 };

/* Options that are read once all have been seen. */
struct texts {
    char *from;
    char *to;
    char *slower_than;
    char *state;
};

/* Each CLI_HEADING begins a group of its own in --help. */
static void add_options(GOptionContext *context, const GOptionEntry *entry)
{
    for (GOptionGroup *group = NULL; entry->long_name; entry++) {
        bool is_heading = !entry->long_name[0];
        if (is_heading || !group) {
            const char *heading = is_heading ? entry->description : "Options:";
            g_option_context_add_group(
                context, group = g_option_group_new(heading, heading, "", NULL, NULL));
        }
        if (!is_heading)
            g_option_group_add_entries(group, (const GOptionEntry[]){*entry, {0}});
    }
}

static void add_load_options(GOptionContext *context, struct load_options *load,
                             struct texts *texts)
{
    struct filters *filters = &load->filters;
    const GOptionEntry entries[] = {
        CLI_HEADING("Which samples:"),
        {"process", 0, 0, G_OPTION_ARG_FILENAME, &filters->process,
         "Keep one pid, 'rank N', or programs or else commands that match", "WHICH"},
        {"thread", 0, 0, G_OPTION_ARG_FILENAME, &filters->thread,
         "Keep one thread id, or threads whose name matches", "WHICH"},
        {"module", 0, 0, G_OPTION_ARG_FILENAME, &filters->module,
         "Keep the time spent in modules that match", "PATTERN"},
        {"focus", 0, 0, G_OPTION_ARG_FILENAME, &filters->focus,
         "Keep stacks with a function that matches", "PATTERN"},
        {"ignore", 0, 0, G_OPTION_ARG_FILENAME, &filters->ignore,
         "Drop stacks with a function that matches", "PATTERN"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &texts->state,
         "Keep one side of a wall-clock profile: running or waiting", "STATE"},
        CLI_HEADING("Which frames:"),
        {"hide", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &filters->hiding.hidden,
         "Give the time of functions that match to their callers; may be repeated", "PATTERN"},
        {"show", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &filters->hiding.shown,
         "Hide all but the functions that match; may be repeated", "PATTERN"},
        {"own", 0, 0, G_OPTION_ARG_NONE, &filters->hiding.keeps_only_own,
         "Hide system libraries, and code from system headers", NULL},
        CLI_HEADING("Which part of the run:"),
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &texts->from,
         "Keep what came after TIME from the start: 1.5, 1.5s or 1500ms", "TIME"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &texts->to, "Keep what came before TIME", "TIME"},
        {"block", 0, 0, G_OPTION_ARG_FILENAME, &filters->excerpt.block,
         "Keep the samples taken inside that GMON_BLOCK", "NAME"},
        {"slower-than", 0, 0, G_OPTION_ARG_FILENAME, &texts->slower_than,
         "With --block, keep only the passes that took longer", "TIME"},
        CLI_HEADING("Binaries and names:"),
        {"exe", 0, 0, G_OPTION_ARG_FILENAME, &load->symbols.program,
         "The program that ran; a gmon.out needs it", "FILE"},
        {"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &load->symbols.sysroot,
         "Look for binaries and debug files under DIR", "DIR"},
        {"no-inline", 0, 0, G_OPTION_ARG_NONE, &load->symbols.no_inline,
         "Count inlined functions as part of their callers", NULL},
        {"merge-templates", 0, 0, G_OPTION_ARG_NONE, &load->symbols.merges_templates,
         "Add up the instances of each template", NULL},
        {0},
    };

    add_options(context, entries);
}

bool cli_parse_time(const char *option, const char *text, guint64 *time, GError **error)
{
    return !text || text_parse_duration(text, time) ||
           FAIL(error, "%s takes a time such as 1.5, 1.5s, 20ms or 2min, not '%s'", option, text);
}

bool cli_parse_count(const char *option, char *text, guint most, guint *count, GError **error)
{
    guint64 number = 0;

    if (text && !g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, most, &number, NULL))
        return FAIL(error, "%s takes a whole number from 1 to %u, not '%s'", option, most, text);
    if (text && count)
        *count = (guint)number;
    return true;
}

static bool read_texts(const struct texts *texts, struct filters *filters, GError **error)
{
    struct excerpt *excerpt = &filters->excerpt;
    int state = texts->state ? cli_choose("--state", texts->state,
                                          (const char *[]){"running", "waiting", NULL}, error)
                             : 0;

    if (state < 0 || !cli_parse_time("--from", texts->from, &excerpt->from, error) ||
        !cli_parse_time("--to", texts->to, &excerpt->to, error) ||
        !cli_parse_time("--slower-than", texts->slower_than, &excerpt->slower_than, error))
        return false;
    filters->state = texts->state ? (enum state)(STATE_RUNNING + state) : STATE_ANY;
    excerpt->asked_by = texts->from      ? "--from"
                        : texts->to      ? "--to"
                        : excerpt->block ? "--block"
                                         : NULL;
    if (texts->to && excerpt->to <= excerpt->from)
        return FAIL(error, "--to must be later than %s", texts->from ? "--from" : "the start");
    return !texts->slower_than || excerpt->block || filters->leaves_excerpt ||
           FAIL(error, "--slower-than needs --block NAME");
}

/* GOption's own help would hide a failure to write it. */
static void exit_with_help(GOptionContext *context)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *help = g_option_context_get_help(context, false, NULL);

    printf("%s\n", g_strchomp(help));
    if (!output_flush_stdout(&error))
        cli_say("%s", error->message);
    exit(error ? EXIT_TROUBLE : EXIT_SUCCESS);
}

char **cli_parse(const struct command *command, char **arguments, const GOptionEntry *entries,
                 struct load_options *load, bool stops_early, GError **error)
{
    g_autofree char *name = g_strconcat("gmonprof ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_auto(GStrv) rest = g_strdupv(arguments);
    gboolean wants_help = false;
    struct texts texts = {0};
    const GOptionEntry help[] = {
        CLI_HEADING("Help:"),
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL},
        {0}};

    g_set_prgname(name);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    g_option_context_set_strict_posix(context, stops_early);
    add_options(context, entries);
    if (load)
        add_load_options(context, load, &texts);
    g_option_context_set_help_enabled(context, false);
    add_options(context, help);
    if (!g_option_context_parse_strv(context, &rest, error)) {
        g_prefix_error(error, "see '%s --help': ", name);
        return NULL;
    }
    if (wants_help)
        exit_with_help(context);
    if (load && !read_texts(&texts, &load->filters, error))
        return NULL;
    /* GOption leaves the "--" if something like an option follows it. */
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    bool has_skipped = false;
    for (guint i = 1; rest[i]; i++)
        if (!has_skipped && g_str_equal(rest[i], "--") && (i == 1 || !stops_early))
            has_skipped = true;
        else
            g_strv_builder_add(kept, rest[i]);
    return g_strv_builder_end(kept);
}

int cli_choose(const char *option, const char *value, const char *const *choices, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(value ?: ""));
    g_autofree char *list = g_strjoinv(", ", (char **)choices);

    for (int i = 0; choices[i]; i++)
        if (!g_ascii_strcasecmp(trimmed, choices[i]))
            return i;
    (void)FAIL(error, "%s takes one of %s%s%s", option, list, value ? "; not " : "", value ?: "");
    return -1;
}

guint cli_limit(int given, bool shows_all)
{
    return given >= 0 ? (guint)given : !shows_all && isatty(STDOUT_FILENO) ? ROWS_ON_A_TERMINAL : 0;
}

void cli_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_make_safe(text);
    fprintf(stderr, "gmonprof: %s\n", safe);
}

void cli_warn(const struct profile *profile, guint first)
{
    for (guint i = first; i < MIN(profile->warnings->len, first + MOST_WARNINGS); i++)
        cli_say("warning: %s", (const char *)g_ptr_array_index(profile->warnings, i));
    if (profile->warnings->len > first + MOST_WARNINGS)
        cli_say("and %u more warnings; report --json lists all",
                profile->warnings->len - first - MOST_WARNINGS);
}

/* Each binary stays open, and a run can use very many. */
void cli_prepare_to_read(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    output_allow_closed_pipes();
}

struct profile *cli_load(char *const *paths, const struct load_options *options, GError **error)
{
    struct profile *profile = load_profile(paths, options, error);

    if (profile)
        cli_warn(profile, 0);
    return profile;
}
