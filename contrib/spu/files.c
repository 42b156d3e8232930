#include "files.h"

#include "tables.h"

#include <unistd.h>

static uint32_t failed_reads_at_opening;

static bool open_file(const char *path, bool append)
{
    failed_reads_at_opening = gmon_tables_failed_reads();
    return gmon_posix_files.open(path, append);
}

static bool write_file(const void *bytes, size_t size)
{
    return gmon_posix_files.write(bytes, size);
}

/* A file lacks whatever part of the tables could not be read for it. */
static bool close_file(void)
{
    return gmon_posix_files.close() && failed_reads_at_opening == gmon_tables_failed_reads();
}

const struct gmon_files gmon_spu_files = {open_file, write_file, close_file, false};

void gmon_spu_print(const char *text)
{
    write(STDERR_FILENO, text, gmon_text_size(text) - 1);
}
