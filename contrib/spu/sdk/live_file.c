#include "live_file.h"

#include "profiler.h"

#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* libgloss has these, but -std=c11 hides them. */
ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset);
ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset);

enum { ZEROS_AT_A_TIME = 512 };

static struct {
    int descriptor;
    uint32_t size;
    uint64_t address;
} file;

static bool open_empty(void)
{
    file.descriptor = open(gmon_spu_live_path(), O_RDWR | O_CREAT | O_TRUNC, 0666);
    return file.descriptor >= 0;
}

bool gmon_live_file_is_possible(void)
{
    if (!open_empty())
        return false;
    gmon_live_file_remove();
    return true;
}

/* Not ftruncate: on a full disk, a DMA into a hole would kill the program. */
static bool fill_with_zeros(void)
{
    uint8_t zeros[ZEROS_AT_A_TIME];

    gmon_zero(zeros, sizeof zeros);
    for (uint32_t at = 0; at < file.size; at += ZEROS_AT_A_TIME) {
        uint32_t left = file.size - at;
        if (!gmon_live_file_write(zeros, left < ZEROS_AT_A_TIME ? left : ZEROS_AT_A_TIME, at))
            return false;
    }
    return true;
}

bool gmon_live_file_create(uint32_t size)
{
    file.size = size;
    if (!open_empty())
        return false;
    if (!fill_with_zeros()) {
        gmon_live_file_remove();
        return false;
    }
    /* What mmap_ea wraps. Under -mea32 that one refuses the addresses of a 64-bit PPE program. */
    uint64_t address = mmap_eaddr(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0);
    /* A 32-bit PPE program's MAP_FAILED may come back without its upper half. */
    file.address = (uint32_t)address == (uint32_t)MAP_FAILED_EADDR ? 0 : address;
    return true;
}

void gmon_live_file_remove(void)
{
    if (file.address)
        munmap_eaddr(file.address, file.size);
    file.address = 0;
    close(file.descriptor);
    unlink(gmon_spu_live_path());
}

uint64_t gmon_live_file_address(void)
{
    return file.address;
}

bool gmon_live_file_read(void *bytes, uint32_t size, uint32_t offset)
{
    int error = errno;
    ssize_t done = pread(file.descriptor, bytes, size, (off_t)offset);

    errno = error;
    return done == (ssize_t)size;
}

bool gmon_live_file_write(const void *bytes, uint32_t size, uint32_t offset)
{
    int error = errno;
    ssize_t done = pwrite(file.descriptor, bytes, size, (off_t)offset);

    errno = error;
    return done == (ssize_t)size;
}
