#include "recording/ancestors.h"

#include "os/system_calls.h"
#include "os/text.h"
#include "process/run.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

enum { MOST_ANCESTORS = 8 };

/* The oldest is first. When it is full the last place is reused, since runtimes start early. */
static struct gmon_ancestor ancestors[MOST_ANCESTORS];
static size_t count;

static uint64_t size_of_map(const char *directory)
{
    static char path[PATH_MAX];
    struct stat file = {0};

    TEXT_JOIN(path, directory, "/perf-", DECIMAL(run.pid), ".map");
    SYS(newfstatat, AT_FDCWD, path, &file, 0);
    return (uint64_t)file.st_size;
}

void ancestors_add_parent(const char *directory)
{
    count += count < MOST_ANCESTORS;
    ancestors[count - 1] =
        (struct gmon_ancestor){.start_time = run.start_time,
                               .map_size = size_of_map(directory) ?: size_of_map("/tmp"),
                               .pid = run.pid};
}

void ancestors_write(struct gmon_arena *arena)
{
    for (size_t i = count; i-- > 0;) {
        struct gmon_ancestor *entry = gmon_chunk_claim(arena, sizeof *entry);
        if (!entry)
            return;
        memcpy(&entry->chunk + 1, &ancestors[i].chunk + 1, sizeof *entry - sizeof entry->chunk);
        gmon_chunk_publish(&entry->chunk, GMON_CHUNK_ANCESTOR);
    }
}
