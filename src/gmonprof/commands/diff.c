#include "commands/gate.h"
#include "commands/previous.h"

static struct gate gate = GATE_DEFAULTS;

static const GOptionEntry entries[] = {GATE_OPTIONS(gate), {0}};

static char *find_previous(const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, PREVIOUS_RUN_NAME, NULL);

    if (!g_file_test(directory, G_FILE_TEST_IS_DIR) || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        (void)FAIL(error,
                   "diff needs two profiles, OLD NEW, or a directory in which gmonprof record has "
                   "run twice; there is no %s",
                   path);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static int run(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) paths = cli_parse(command, arguments, entries, &gate.load, false, error);
    guint count = paths ? g_strv_length(paths) : 0;

    if (!paths || !gate_read_options(&gate, error) ||
        !(count <= 2 || FAIL(error, "diff needs two profiles: OLD NEW")))
        return EXIT_TROUBLE;
    char *new_path = count ? paths[count - 1] : ".";
    g_autofree char *old_path = count == 2 ? g_strdup(paths[0]) : find_previous(new_path, error);
    g_autoptr(Profile) old =
        old_path ? cli_load((char *[]){old_path, NULL}, &gate.load, error) : NULL;
    g_autoptr(Profile) new = old ? cli_load((char *[]){new_path, NULL}, &gate.load, error) : NULL;

    return new ? gate_conclude(&gate, old, new, false, error) : EXIT_TROUBLE;
}

const struct command diff_command = {
    "diff", "[[OLD] NEW]",
    "Compare two profiles, and mark what exceeds the noise\n"
    "With no OLD, compare the last two runs that gmonprof record made in a directory.",
    "  gmonprof diff\n"
    "  gmonprof diff --fail-above 5 --format markdown before/ after/\n",
    run};
