/* The shell command: finds the verb, and does those that are short. */
#include "command.h"

enum { ANY_NUMBER = INT32_MAX };

static int stop(int count, char **words)
{
    gmon_linked_set_paused(true);
    return gmon_command_status(count, words);
}

static int reset(int count, char **names)
{
    int error = gmon_command_check_names(count, names);

    if (!count)
        gmon_linked_reset();
    for (int i = 0; !error && i < count; i++)
        gmon_linked_trace_reset(names[i]);
    return error;
}

static int switch_traces(int count, char **names, bool enabled)
{
    struct gmon_figures figures;

    if (!count)
        gmon_linked_trace_enable(NULL, enabled);
    for (int i = 0; i < count; i++) {
        if (!gmon_linked_trace_enable(names[i], enabled)) {
            gmon_print("gmon: no room to switch '%s' by name; 'gmon on' or 'gmon off' frees it all",
                       names[i]);
            return -GMON_ENOMEM;
        }
        if (!gmon_linked_trace_read(names[i], &figures))
            gmon_print("gmon: no trace named '%s' has been reached yet; it will be %s", names[i],
                       enabled ? "on" : "off");
    }
    return 0;
}

static int switch_on(int count, char **names)
{
    return switch_traces(count, names, true);
}

static int switch_off(int count, char **names)
{
    return switch_traces(count, names, false);
}

static const struct verb {
    const char *name;
    const char *synonym;
    int (*run)(int count, char **words);
    int most_words;
    const char *usage;
    const char *purpose;
} verbs[] = {
    {"start", "resume", gmon_command_start, 2, "start [-r RATE]",
     "measure, adding to the profile; RATE is samples a second"},
    {"stop", "pause", stop, 0, "stop", "stop measuring, and keep the profile"},
    {"status", "info", gmon_command_status, 0, "status", "show the state and the totals"},
    {"list", "ls", gmon_command_list, ANY_NUMBER, "list [NAME...]",
     "show these traces, or all and the timed functions"},
    {"reset", "clear", reset, ANY_NUMBER, "reset [NAME...]",
     "zero these traces, or forget the whole profile"},
    {"dump", "save", gmon_command_dump, 1, "dump [FILE | -]",
     "write FILE and FILE.rec, or with - text on the console"},
    {"on", "enable", switch_on, ANY_NUMBER, "on [NAME...]", "switch these traces on, or all"},
    {"off", "disable", switch_off, ANY_NUMBER, "off [NAME...]", "switch these traces off, or all"},
};

enum { VERBS = sizeof verbs / sizeof *verbs };

static void print_help(void)
{
    gmon_print("Usage:");
    for (const struct verb *verb = verbs; verb < verbs + VERBS; verb++)
        gmon_print("  gmon %-16s %s", verb->usage, verb->purpose);
}

static bool asks_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (gmon_word_is(argv[i], "-h") || gmon_word_is(argv[i], "--help"))
            return true;
    return argc < 2 || gmon_word_is(argv[1], "help");
}

static const struct verb *find_verb(const char *word)
{
    const char *undashed = gmon_word_after(word, "--");

    word = undashed ? undashed : word;
    for (const struct verb *verb = verbs; verb < verbs + VERBS; verb++)
        if (gmon_word_is(word, verb->name) || gmon_word_is(word, verb->synonym))
            return verb;
    return NULL;
}

static int run(const struct verb *verb, int count, char **words)
{
    /* An option that nothing knows must not become the name of a trace or a file. */
    for (int i = 0; i < count; i++) {
        bool is_option = words[i][0] == '-' && words[i][1] && verb->run != gmon_command_start;
        if (is_option || i >= verb->most_words) {
            gmon_print("gmon: unexpected '%s'; usage: gmon %s", words[i], verb->usage);
            return -GMON_EINVAL;
        }
    }
    if (gmon_profiler.mode == GMON_HELD) {
        gmon_print("gmon: another thread is writing or resetting the profile");
        return -GMON_EBUSY;
    }
    if (gmon_profiler.mode == GMON_OFF && verb->run != gmon_command_start) {
        gmon_print("gmon: the profiler is not set up; 'gmon start' does that");
        return -GMON_ESRCH;
    }
    return verb->run(count, words);
}

int gmon_embox_command(int argc, char **argv)
{
    if (asks_for_help(argc, argv)) {
        print_help();
        return 0;
    }

    const struct verb *verb = find_verb(argv[1]);
    if (!verb) {
        gmon_print("gmon: unknown command '%s'; 'gmon help' lists them", argv[1]);
        return -GMON_EINVAL;
    }
    return run(verb, argc - 2, argv + 2);
}
