#include "commands/cli.h"
#include "commands/output.h"
#include "preload/recording/reader_pipe.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &record_command, &report_command, &view_command,    &callers_command, &annotate_command,
    &spikes_command, &diff_command,   &compare_command, &html_command,    &top_command,
    &pause_command,  &resume_command, &merge_command,   &export_command,
};

static void print_help(FILE *out)
{
    fputs("Usage:\n  gmonprof COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n", out);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %.*s\n", commands[i]->name, (int)strcspn(commands[i]->summary, "\n"),
                commands[i]->summary);
    fputs("\nA PATH is a recording, a directory's newest run, or a running process's id.\n"
          "The default is the current directory. 'gmonprof COMMAND --help' has the options.\n\n"
          "Examples:\n  gmonprof record -- ./app input.txt\n  gmonprof report\n",
          out);
}

static int run(char **arguments, GError **error)
{
    const char *name = arguments[0];

    if (g_str_equal(name, "help") && arguments[1])
        return run((char *[]){arguments[1], "--help", NULL}, error);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!g_str_equal(name, commands[i]->name))
            continue;
        /* The commands that these two run would inherit the changes. */
        if (commands[i] != &record_command && commands[i] != &compare_command) {
            cli_prepare_to_read();
            reader_pipe_mark_stdout();
        }
        return commands[i]->run(commands[i], arguments, error);
    }
    output_allow_closed_pipes();
    if (g_str_equal(name, "--version"))
        puts("gmonprof " PACKAGE_VERSION);
    else if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help"))
        print_help(stdout);
    else
        (void)FAIL(error, "'%s' is not a command; see 'gmonprof --help'", name);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    int status = run(argv + 1, &error);
    if (!error && output_flush_stdout(&error))
        return status;
    cli_say("%s", error->message);
    return MAX(status, EXIT_TROUBLE);
}
