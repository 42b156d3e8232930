/* Files through the C library. On a console each write may be a round trip to another processor
 * or machine, so small ones are gathered. */
#include "gmonport.h"

#include <fcntl.h>
#include <unistd.h>

static int descriptor;
static uint8_t pending[512];
static size_t pending_size;

static bool open_file(const char *path, bool append)
{
    pending_size = 0;
    descriptor = open(path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC), 0666);
    /* Some file systems of consoles ignore O_APPEND. */
    if (descriptor >= 0 && append)
        lseek(descriptor, 0, SEEK_END);
    return descriptor >= 0;
}

static bool write_all(const uint8_t *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written <= 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

static bool drain(void)
{
    size_t size = pending_size;

    pending_size = 0;
    return write_all(pending, size);
}

static bool write_file(const void *bytes, size_t size)
{
    if (size > sizeof pending - pending_size && !drain())
        return false;
    if (size > sizeof pending)
        return write_all(bytes, size);
    for (size_t i = 0; i < size; i++)
        pending[pending_size++] = ((const uint8_t *)bytes)[i];
    return true;
}

static bool close_file(void)
{
    bool is_whole = drain();

    return close(descriptor) == 0 && is_whole;
}

const struct gmon_files gmon_posix_files = {open_file, write_file, close_file, false};
