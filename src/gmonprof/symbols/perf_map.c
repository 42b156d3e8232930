#include "symbols/perf_map.h"

#include "symbols/ranges.h"

#include <string.h>
#include <sys/stat.h>

/* File times are coarser than the process's start time. */
enum { CLOCK_SLACK_SECONDS = 2 };

/* An older file is that of another process with the same pid. */
static char *read_map(const char *directory, const struct process *process)
{
    g_autofree char *path = g_strdup_printf("%s/perf-%u.map", directory, process->header.pid);
    char *contents = NULL;
    struct stat file;

    if (stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        (double)file.st_mtime + CLOCK_SLACK_SECONDS >=
            (double)process->header.start_time / NS_PER_SECOND)
        g_file_get_contents(path, &contents, NULL, NULL);
    return contents;
}

GArray *perf_map_read(struct profile *profile, const struct process *process)
{
    g_autofree char *directory = g_path_get_dirname(process->file);
    g_autofree char *contents = read_map(directory, process) ?: read_map("/tmp", process);
    GArray *ranges = ranges_new();
    char *rest = contents;

    /* A later line is newer code at the same address. */
    for (char *line; (line = strsep(&rest, "\n"));) {
        guint64 start = g_ascii_strtoull(line, &line, 16);
        guint64 size = g_ascii_strtoull(line, &line, 16);
        if (g_ascii_isspace(*line) && *g_strstrip(line))
            ranges_add(ranges, start, start + size, ranges->len, profile_keep(profile, line));
    }
    ranges_sort(ranges);
    return ranges;
}
