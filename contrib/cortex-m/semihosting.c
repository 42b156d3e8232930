/* Files on the debugger's machine. */
#include "profiler.h"

#include "gmon_cortex_m.h"

enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_WRITE = 5, SYS_SEEK = 10, SYS_FLEN = 12 };
enum { MODE_UPDATE = 3, MODE_WRITE = 5 };

static uintptr_t handle;

static intptr_t ask(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    const uintptr_t block[] = {first, second, third};
    register uintptr_t result __asm__("r0") = operation;
    register const uintptr_t *arguments __asm__("r1") = block;

    __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(arguments) : "memory");
    return (intptr_t)result;
}

/* By seeking, since QEMU 7.2 takes the append mode for "write from the start". */
static bool open_file(const char *path, bool append)
{
    intptr_t opened =
        ask(SYS_OPEN, (uintptr_t)path, append ? MODE_UPDATE : MODE_WRITE, gmon_text_size(path) - 1);

    handle = (uintptr_t)opened;
    if (opened != -1 && append)
        ask(SYS_SEEK, handle, (uintptr_t)ask(SYS_FLEN, handle, 0, 0), 0);
    return opened != -1;
}

static bool write_file(const void *bytes, size_t size)
{
    return ask(SYS_WRITE, handle, (uintptr_t)bytes, size) == 0;
}

static bool close_file(void)
{
    return ask(SYS_CLOSE, handle, 0, 0) == 0;
}

const struct gmon_files gmon_semihosting_files = {open_file, write_file, close_file, false};
