/* Each write stops the SPU until the PPE has done it, so small ones are gathered. */
#include "files.h"

#include "tables.h"

#include <unistd.h>

static struct {
    uint8_t bytes[512];
    size_t size;
    uint32_t failed_reads; /* of the tables, before this file */
} output;

static bool open_file(const char *path, bool append)
{
    output.size = 0;
    output.failed_reads = gmon_tables_failed_reads();
    return gmon_posix_files.open(path, append);
}

static bool drain(void)
{
    size_t size = output.size;

    output.size = 0;
    return gmon_posix_files.write(output.bytes, size);
}

static bool write_file(const void *bytes, size_t size)
{
    if (size > sizeof output.bytes - output.size && !drain())
        return false;
    if (size > sizeof output.bytes)
        return gmon_posix_files.write(bytes, size);
    gmon_copy(output.bytes + output.size, bytes, size);
    output.size += size;
    return true;
}

static bool close_file(void)
{
    bool is_whole = drain() && output.failed_reads == gmon_tables_failed_reads();

    return gmon_posix_files.close() && is_whole;
}

const struct gmon_files gmon_spu_files = {open_file, write_file, close_file, false};

void gmon_spu_print(const char *text)
{
    write(STDERR_FILENO, text, gmon_text_size(text) - 1);
}
