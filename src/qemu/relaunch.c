#include "relaunch.h"

#include "conventions.h"
#include "guest.h"
#include "settings.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static bool is_among(const char *word, const char *first, const char *second)
{
    return word[0] == '-' && (g_str_equal(word + strspn(word, "-"), first) ||
                              g_str_equal(word + strspn(word, "-"), second));
}

/* The guest may have changed directory. */
static char *anchor(const char *value, bool is_plugin)
{
    const char *path =
        is_plugin && g_str_has_prefix(value, "file=") ? strchr(value, '=') + 1 : value;
    bool is_searched_for = is_plugin && strcspn(path, "/") >= strcspn(path, ",");

    return path[0] == '/' || is_searched_for ? g_strdup(value)
                                             : g_strdup_printf("%s%s/%s", is_plugin ? "file=" : "",
                                                               settings.start_directory, path);
}

/* All but those that set the last program's name and environment. */
static void add_options(GStrvBuilder *line)
{
    g_strv_builder_add(line, guest.words[0]);
    for (char **word = guest.words + 1; word < guest.command; word++) {
        if (is_among(*word, "0", "0") || is_among(*word, "E", "U")) {
            word++;
        } else if (is_among(*word, "L", "plugin")) {
            g_autofree char *value = anchor(word[1], is_among(*word, "plugin", "plugin"));
            g_strv_builder_add_many(line, *word++, value, NULL);
        } else if (!g_str_equal(*word, "--")) {
            g_strv_builder_add(line, *word);
        }
    }
}

static bool affects_emulator(const char *entry)
{
    return g_str_has_prefix(entry, "LD_") || g_str_has_prefix(entry, "QEMU_") ||
           g_str_has_prefix(entry, "GMON_");
}

/* QEMU hands its own environment to the guest, so the differences go in options. Those cannot hold
 * a comma. */
static char **split_environment(GStrvBuilder *line, char **wanted)
{
    g_autoptr(GStrvBuilder) host = g_strv_builder_new();
    g_autofree char *run = settings_describe_run();
    g_auto(GStrv) ours = g_environ_setenv(g_get_environ(), GMON_RUN_VARIABLE, run, true);

    for (char **entry = ours; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (!affects_emulator(name) || g_str_equal(name, "QEMU_ARGV0"))
            continue;
        g_strv_builder_add(host, *entry);
        if (!g_environ_getenv(wanted, name))
            g_strv_builder_add_many(line, "-U", name, NULL);
    }
    for (char **entry = wanted; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (affects_emulator(name) && strchr(*entry, '=') && !strchr(*entry, ','))
            g_strv_builder_add_many(line, "-E", *entry, NULL);
        else if (!affects_emulator(name) || !g_environ_getenv(ours, name))
            g_strv_builder_add(host, *entry);
    }
    return g_strv_builder_end(host);
}

/* Its handler queues a signal and then blocks them all, even the one that glibc lets no one else.
 */
static bool has_queued_signal(void)
{
    enum { GLIBC_OWN_SIGNAL = 33 };
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, GLIBC_OWN_SIGNAL) == 1;
}

/* A signal that QEMU has taken would be lost, so QEMU must deliver it and make the call again. From
 * here on it takes none, but for the faults that other threads need in order to run. */
static void replace_image(const char *emulator, char **command, char **environment)
{
    struct sigaction actions[NSIG] = {0};
    bool is_reset[NSIG] = {false};

    for (int number = 1; number < NSIG; number++)
        if (number != SIGSEGV && number != SIGBUS &&
            sigaction(number, NULL, &actions[number]) == 0 && actions[number].sa_handler != SIG_IGN)
            is_reset[number] = signal(number, SIG_DFL) != SIG_ERR;
    if (!has_queued_signal())
        execve(emulator, command, environment);
    for (int number = 1; number < NSIG; number++)
        if (is_reset[number])
            sigaction(number, &actions[number], NULL);
}

void relaunch(const char *path, char **words, char **environment)
{
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();

    if (guest.command == guest.words) /* so its options are not known */
        return;
    add_options(line);
    g_auto(GStrv) host_environment = split_environment(line, environment);
    g_strv_builder_add_many(line, "-0", words[0] ?: "", path, NULL);
    g_strv_builder_addv(line, (const char **)words + (words[0] != NULL));
    g_auto(GStrv) command = g_strv_builder_end(line);
    g_autofree char *emulator = g_file_read_link("/proc/thread-self/exe", NULL);
    if (emulator)
        replace_image(emulator, command, host_environment);
}
