#include "commands/launch.h"

#include "conventions.h"
#include "input/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "libgmonpreload.so"

/* Beside us in the build tree, or in an installation that may have been moved. */
char *launch_find_library(const char *folder, const char *name, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *here = g_path_get_dirname(self ?: BINDIR "/gmonprof");
    g_autofree char *sibling = g_canonicalize_filename("../lib", here);
    const char *const directories[] = {here, g_str_equal(here, BINDIR) ? LIBDIR : sibling, LIBDIR};

    for (gsize i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *path = g_build_filename(directories[i], i ? folder : "", name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    (void)FAIL(error, "cannot find %s beside gmonprof or in " LIBDIR "/%s", name, folder);
    return NULL;
}

static void add_to_list(const char *variable, const char *item, bool at_front)
{
    const char *old = g_getenv(variable) ?: "";
    g_autofree char *list =
        g_strconcat(at_front ? item : old, old[0] ? ":" : "", at_front ? old : item, NULL);

    g_setenv(variable, list, true);
}

bool launch_add_preload(GError **error)
{
    g_autofree char *path = launch_find_library("", LIBRARY, error);

    if (!path)
        return false;
    g_autofree char *directory = g_path_get_dirname(path);
    if (strchr(directory, ':'))
        return FAIL(error, "%s: the loader cannot preload from a path with a colon", directory);
    if (strstr(g_getenv("LD_PRELOAD") ?: "", LIBRARY)) /* two copies would fight */
        return true;

    /* LD_PRELOAD is split at spaces, and the search path is not. */
    bool has_space = strchr(directory, ' ');

    if (has_space)
        add_to_list("LD_LIBRARY_PATH", directory, false);
    add_to_list("LD_PRELOAD", has_space ? LIBRARY : path, true);
    return true;
}

static _Noreturn void become_command(char **command, guint64 run_id, int report_to)
{
    g_autofree char *directory = g_get_current_dir();

    g_setenv(GMON_RUN_VARIABLE,
             g_strdup_printf("%" G_GINT64_MODIFIER "x:%d:%s", run_id, getpid(), directory), true);
    execvp(command[0], command);
    int cause = errno;
    bool is_reported = write(report_to, &cause, sizeof cause) == sizeof cause;
    _exit(is_reported && cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* The terminal sends its signals to the command as well as to us. Other senders may know only us.
 */
static int wait_and_forward(pid_t child, const sigset_t *signals)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int signal = sigwaitinfo(signals, &info);
        bool is_from_terminal =
            info.si_code == SI_KERNEL && (signal != SIGHUP || getsid(0) != getpid());
        if (signal > 0 && signal != SIGCHLD && !is_from_terminal && info.si_pid != child)
            kill(child, signal);
    }
    return status;
}

int launch_and_wait(char **command, guint64 run_id, GError **error)
{
    static const int handled[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGWINCH};
    sigset_t signals;
    sigset_t mask_before;
    int channel[2];
    int cause = 0;

    sigemptyset(&signals);
    for (gsize i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaddset(&signals, handled[i]);
    sigprocmask(SIG_BLOCK, &signals, &mask_before);
    sighandler_t on_child_before = signal(SIGCHLD, SIG_DFL);
    pid_t child = pipe2(channel, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        files_fail(error, command[0]);
        return W_EXITCODE(EXIT_CANNOT_RECORD, 0);
    }
    if (child == 0) {
        signal(SIGCHLD, on_child_before);
        sigprocmask(SIG_SETMASK, &mask_before, NULL);
        become_command(command, run_id, channel[1]);
    }
    close(channel[1]);
    if (read(channel[0], &cause, sizeof cause) > 0)
        (void)FAIL(error, "%s: %s", command[0], g_strerror(cause));
    close(channel[0]);
    return wait_and_forward(child, &signals);
}

int launch_mimic(int wait_status)
{
    sigset_t fatal;

    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the command's */
    signal(WTERMSIG(wait_status), SIG_DFL);
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(wait_status));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}
