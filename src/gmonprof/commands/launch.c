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
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_command(const struct launch *launch, guint64 run_id, int report_to)
{
    g_autofree char *directory = g_get_current_dir();

    for (int i = STDIN_FILENO; launch->streams && i <= STDERR_FILENO; i++)
        dup2(launch->streams[i], i);
    g_setenv("GMON_DIR", launch->directory, true);
    g_setenv(GMON_RUN_VARIABLE,
             g_strdup_printf("%" G_GINT64_MODIFIER "x:%d:%s", run_id, getpid(), directory), true);
    execvp(launch->command[0], launch->command);
    int cause = errno;
    bool is_reported = write(report_to, &cause, sizeof cause) == sizeof cause;
    _exit(is_reported && cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static const int stopping_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static struct {
    bool are_held;
    sigset_t held;
    sigset_t mask_before;
    sighandler_t on_child_before;
    int interruption;
} signals;

static void hold_signals(void)
{
    static const int others[] = {SIGCHLD, SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGWINCH};

    if (signals.are_held)
        return;
    signals.are_held = true;
    sigemptyset(&signals.held);
    for (gsize i = 0; i < G_N_ELEMENTS(stopping_signals); i++)
        sigaddset(&signals.held, stopping_signals[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        sigaddset(&signals.held, others[i]);
    sigprocmask(SIG_BLOCK, &signals.held, &signals.mask_before);
    signals.on_child_before = signal(SIGCHLD, SIG_DFL);
}

static pid_t fork_as_we_began(void)
{
    hold_signals();
    pid_t child = fork();
    if (child == 0) {
        signal(SIGCHLD, signals.on_child_before);
        sigprocmask(SIG_SETMASK, &signals.mask_before, NULL);
    }
    return child;
}

/* Under nohup, say, a signal that would stop us is ignored. */
static void note_signal(int signal)
{
    struct sigaction action;

    for (gsize i = 0; i < G_N_ELEMENTS(stopping_signals); i++)
        if (signal == stopping_signals[i] && sigaction(signal, NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            signals.interruption = signal;
}

int launch_interruption(void)
{
    for (int signal; (signal = sigtimedwait(&signals.held, NULL, &(struct timespec){0})) > 0;)
        note_signal(signal);
    return signals.interruption;
}

/* The terminal sends its signals to the command as well as to us. Other senders may know only us.
 */
static int wait_and_forward(pid_t child, struct watch *watch)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info = {0};
        int signal = sigtimedwait(&signals.held, &info, watch ? watch_look(watch, child) : NULL);
        bool is_from_terminal =
            info.si_code == SI_KERNEL && (signal != SIGHUP || getsid(0) != getpid());
        note_signal(signal);
        if (signal > 0 && signal != SIGCHLD && !is_from_terminal && info.si_pid != child)
            kill(child, signal);
    }
    return status;
}

int launch_and_wait(const struct launch *launch, guint64 run_id, GError **error)
{
    int channel[2];
    int cause = 0;
    pid_t child = pipe2(channel, O_CLOEXEC) == 0 ? fork_as_we_began() : -1;

    if (child < 0) {
        files_fail(error, launch->command[0]);
        return W_EXITCODE(EXIT_CANNOT_RECORD, 0);
    }
    if (child == 0)
        become_command(launch, run_id, channel[1]);
    close(channel[1]);
    if (read(channel[0], &cause, sizeof cause) > 0)
        (void)FAIL(error, "%s: %s", launch->command[0], g_strerror(cause));
    close(channel[0]);
    return wait_and_forward(child, launch->watch);
}

int launch_aside(void (*job)(void *context), void *context)
{
    launch_interruption(); /* one that was meant for the command is not for the job */
    pid_t child = fork_as_we_began();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* it would replace the command's */
    }
    if (child <= 0)
        job(context);
    if (child == 0)
        _exit(EXIT_SUCCESS);
    return child > 0 ? wait_and_forward(child, NULL) : 0;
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
