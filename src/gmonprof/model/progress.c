#include "model/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_MICROSECONDS = 500000, REFRESH_MICROSECONDS = 100000 };

void progress_show(const char *activity, guint done, guint total)
{
    static gint64 next_time;
    static int is_terminal = -1;
    static bool is_shown;

    if (is_terminal < 0)
        is_terminal = isatty(STDERR_FILENO);
    if (!is_terminal)
        return;
    gint64 now = g_get_monotonic_time();
    if (!next_time)
        next_time = now + QUIET_MICROSECONDS;
    if (done >= total) {
        fputs(is_shown ? "\r\033[K" : "", stderr);
        is_shown = false;
        next_time = 0;
    } else if (now >= next_time) {
        fprintf(stderr, "\r%s: %u of %u\033[K", activity, done, total);
        is_shown = true;
        next_time = now + REFRESH_MICROSECONDS;
    }
}
