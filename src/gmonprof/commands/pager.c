#include "commands/pager.h"

#include "commands/launch.h"
#include "report/screen.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    FILE *terminal; /* null unless output is held back */
    char *text;
    size_t size;
} held;

void pager_begin(void)
{
    bool has_reader = isatty(STDOUT_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
                      g_strcmp0(g_getenv("TERM") ?: "dumb", "dumb") != 0;
    FILE *memory = has_reader ? open_memstream(&held.text, &held.size) : NULL;

    if (memory) {
        held.terminal = stdout;
        stdout = memory; /* glibc allows this */
    }
}

static bool is_long(void)
{
    guint lines = 0;

    for (size_t i = 0; i < held.size; i++)
        lines += held.text[i] == '\n';
    return lines >= screen_of_stdout().height;
}

/* False if it could not be run. Ctrl-C is the pager's to handle. */
static bool page(const char *command)
{
    g_setenv("LESS", "FRX", false);    /* it keeps colour, and leaves the text on the screen */
    FILE *pager = popen(command, "w"); /* NOLINT(cert-env33-c): PAGER is a line for the shell */

    if (!pager)
        return false;
    sighandler_t on_interrupt = signal(SIGINT, SIG_IGN);
    sighandler_t on_closed_pipe = signal(SIGPIPE, SIG_IGN);
    fwrite(held.text, 1, held.size, pager);
    int status = pclose(pager);
    signal(SIGINT, on_interrupt);
    signal(SIGPIPE, on_closed_pipe);
    return !WIFEXITED(status) ||
           (WEXITSTATUS(status) != EXIT_CANNOT_RUN && WEXITSTATUS(status) != EXIT_NOT_FOUND);
}

void pager_end(void)
{
    if (held.terminal) {
        g_autofree char *less = g_find_program_in_path("less");
        const char *command = g_getenv("PAGER") ?: less ? "less" : "";

        fclose(stdout);
        stdout = g_steal_pointer(&held.terminal);
        if (!command[0] || !is_long() || !page(command))
            fwrite(held.text, 1, held.size, stdout);
        free(held.text);
    }
    fflush(stdout);
}
