/* Files through the C library. */
#include "gmonport.h"

#include <fcntl.h>
#include <unistd.h>

static int descriptor;

static bool open_file(const char *path, bool append)
{
    descriptor = open(path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC), 0666);
    /* Some file systems of consoles ignore O_APPEND. */
    if (descriptor >= 0 && append)
        lseek(descriptor, 0, SEEK_END);
    return descriptor >= 0;
}

static bool write_file(const void *bytes, size_t size)
{
    for (const char *next = bytes; size;) {
        ssize_t written = write(descriptor, next, size);
        if (written <= 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

static bool close_file(void)
{
    return close(descriptor) == 0;
}

const struct gmon_files gmon_posix_files = {open_file, write_file, close_file, false};
