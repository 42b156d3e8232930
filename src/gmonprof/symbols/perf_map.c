#include "symbols/perf_map.h"

#include "symbols/ranges.h"

#include <string.h>
#include <sys/stat.h>

/* File times are coarser than the process's start time. */
enum { CLOCK_SLACK_SECONDS = 2 };

/* An older file is that of another process with the same pid. */
static char *read_map(const char *directory, const struct gmon_ancestor *writer)
{
    g_autofree char *path = g_strdup_printf("%s/perf-%u.map", directory, writer->pid);
    char *contents = NULL;
    struct stat file;

    if (stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        (double)file.st_mtime + CLOCK_SLACK_SECONDS >= (double)writer->start_time / NS_PER_SECOND)
        g_file_get_contents(path, &contents, NULL, NULL);
    return contents;
}

/* A later line is newer code at the same address, and a nearer generation's is newer still. Lines
 * from after the fork rank last, the earliest first: those may have waited in a buffer. */
static void add_lines(struct profile *profile, GArray *ranges, char *text, guint64 size_at_fork,
                      guint generation)
{
    const guint64 middle = G_GUINT64_CONSTANT(1) << 63;
    char *rest = text;

    for (char *line; (line = strsep(&rest, "\n"));) {
        guint64 at = (guint64)(line - text);
        guint64 start = g_ascii_strtoull(line, &line, 16);
        guint64 size = g_ascii_strtoull(line, &line, 16);
        guint64 rank = at < size_at_fork
                           ? G_MAXUINT64 - ((generation + G_GUINT64_CONSTANT(1)) << 48) + at
                           : middle - ((guint64)generation << 48) - at;
        if (g_ascii_isspace(*line) && *g_strstrip(line))
            ranges_add(ranges, start, start + size, rank, profile_keep(profile, line));
    }
}

GArray *perf_map_read(struct profile *profile, const struct process *process)
{
    g_autofree char *directory = g_path_get_dirname(process->file);
    const struct gmon_ancestor own = {.start_time = process->header.start_time,
                                      .map_size = G_MAXUINT64,
                                      .pid = process->header.pid};
    GArray *ranges = ranges_new();

    for (guint i = 0; i <= process->ancestors->len; i++) {
        const struct gmon_ancestor *writer =
            i ? &g_array_index(process->ancestors, struct gmon_ancestor, i - 1) : &own;
        g_autofree char *text = read_map(directory, writer) ?: read_map("/tmp", writer);
        add_lines(profile, ranges, text, writer->map_size, i);
    }
    ranges_sort(ranges);
    return ranges;
}

GArray *perf_map_parse(struct profile *profile, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    GArray *ranges = ranges_new();

    add_lines(profile, ranges, copy, G_MAXUINT64, 0);
    ranges_sort(ranges);
    return ranges;
}
