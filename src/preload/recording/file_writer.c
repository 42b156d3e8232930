#include "recording/file_writer.h"

#include "merge.h"
#include "os/system_calls.h"
#include "os/text.h"

#include <fcntl.h>
#include <limits.h>

#include "os/signal_safe.h"

enum { BUFFER_SIZE = 32 << 10 };

struct file {
    long descriptor;
    long error;
    size_t buffered;
    char temporary[PATH_MAX];
    char buffer[BUFFER_SIZE];
};

/* Not on the stack, since a thread with a tiny one may call exit. */
static struct file file;

static long begin(const struct gmon_arena *arena, const char *path)
{
    if (!TEXT_JOIN(file.temporary, path, ".", HEX(gmon_arena_header(arena)->image_id), ".tmp"))
        return -ENAMETOOLONG;
    file.descriptor = sys_create(file.temporary);
    file.buffered = 0;
    file.error = 0;
    return file.descriptor < 0 ? file.descriptor : 0;
}

static void flush(void)
{
    file.error = file.error ?: sys_write_all((int)file.descriptor, file.buffer, file.buffered);
    file.buffered = 0;
}

static bool append(void *context, const void *bytes, size_t size)
{
    (void)context;
    if (file.buffered + size > sizeof file.buffer)
        flush();
    memcpy(file.buffer + file.buffered, bytes, size);
    file.buffered += size;
    return !file.error;
}

static long commit(const char *path)
{
    flush();
    long closed = SYS(close, file.descriptor);
    long error = file.error ?: closed ?: SYS(renameat, AT_FDCWD, file.temporary, AT_FDCWD, path);
    if (error)
        SYS(unlinkat, AT_FDCWD, file.temporary, 0);
    return error;
}

long file_write_gmon(const struct gmon_arena *arena, const char *path)
{
    const struct gmon_header *header = gmon_arena_header(arena);
    uint32_t size = gmon_recording_settled_size(header);
    void *scratch = sys_allocate(gmon_merge_scratch_size(size));

    if (!scratch)
        return -ENOMEM;
    long error = begin(arena, path);
    if (!error) {
        gmon_merge(header, size, scratch, (struct gmon_sink){append, NULL});
        error = commit(path);
    }
    SYS(munmap, scratch, gmon_merge_scratch_size(size));
    return error;
}

long file_write_recording(const struct gmon_arena *arena, const char *path)
{
    long error = begin(arena, path);

    if (error)
        return error;
    file.error = sys_write_all((int)file.descriptor, arena->base, gmon_arena_header(arena)->used);
    return commit(path);
}
