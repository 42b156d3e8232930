#include "os/message.h"

#include "os/system_calls.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/signal_safe.h"

#define PREFIX "gmonpreload: "

enum { LINE_SIZE = 640 };

static struct stat first_stderr;
static problem_keeper keep_problem;
static atomic_uint reported;

void message_start(problem_keeper keeper)
{
    keep_problem = keeper;
    SYS(fstat, STDERR_FILENO, &first_stderr);
}

/* The host may have put a file of its own on the descriptor, or a pipe that nobody reads. */
static bool may_write_stderr(void)
{
    struct stat now = {0};
    struct pollfd ready = {STDERR_FILENO, POLLOUT, 0};

    return SYS(fstat, STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
           now.st_ino == first_stderr.st_ino &&
           SYS(ppoll, &ready, 1, &(struct timespec){0}, NULL, 0) != 0;
}

static void print(const char *const *parts, problem_keeper keeper)
{
    char line[LINE_SIZE] = PREFIX;
    char *text = line + strlen(PREFIX);
    size_t length = 0;

    text_join(text, sizeof line - strlen(PREFIX), parts);
    for (; text[length]; length++)
        if ((unsigned char)text[length] < ' ' || text[length] == '\x7f')
            text[length] = '?';
    if (keeper)
        keeper(text);
    text[length] = '\n';
    if (may_write_stderr())
        sys_write_all(STDERR_FILENO, line, strlen(PREFIX) + length + 1);
}

void message_print(const char *const *parts)
{
    print(parts, NULL);
}

SELDOM void message_problem(enum problem kind, const char *const *parts)
{
    if (!(atomic_fetch_or(&reported, 1U << kind) & 1U << kind))
        print(parts, keep_problem);
}
