/* The C library and start-up code, on Linux's system calls. Options on the command line make parts
 * of it fail. */
#include "machine.h"

#include <errno.h>
#include <fcntl.h>
#include <gmon_spu.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT = 1, FORK, WRITE = 4, OPEN, CLOSE, WAITPID, UNLINK = 10, LSEEK = 19, GETPID };
enum { KILL = 37, MMAP = 90, MUNMAP, PREAD = 179, PWRITE, GETTID = 207 };
enum { LINUX_CREAT = 0100, LINUX_TRUNC = 01000, LINUX_APPEND = 02000, LINUX_SIGKILL = 9 };
enum { TIMEBASE = 100000, READS_PER_FAILURE = 50 };

/* In start.S. It returns a negative errno if it fails. */
long system_call(long a, long b, long c, long d, long e, long f, long number);
void start(int count, char **arguments);
int main(void);

struct _reent _impure_data;

static char **options;
static void (*at_exit)(void);
static pid_t process;

/* As on an SPU, errno may change even if the call succeeds. */
static long ask(long number, long a, long b, long c, long f)
{
    long result = system_call(a, b, c, 0, 0, f, number);

    errno = result < 0 ? (int)-result : ENOTTY;
    return result < 0 ? -1 : result;
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = (char)value;
    return to;
}

size_t strlen(const char *text)
{
    size_t length = 0;

    while (text[length])
        length++;
    return length;
}

static bool are_equal(const char *left, const char *right)
{
    for (; *left && *left == *right; left++)
        right++;
    return *left == *right;
}

bool has_option(const char *name)
{
    for (char **option = options; *option; option++)
        if (are_equal(*option, name))
            return true;
    return false;
}

void board_print(const char *line)
{
    ask(WRITE, STDOUT_FILENO, (long)line, (long)strlen(line), 0);
}

void print_figure(const char *name, uint32_t value)
{
    char digits[] = " 0000000000\n";

    for (size_t i = sizeof digits - 3; value; value /= 10)
        digits[i--] = (char)('0' + value % 10);
    board_print(name);
    board_print(digits);
}

void require(bool is_true, const char *complaint)
{
    if (is_true)
        return;
    ask(WRITE, STDERR_FILENO, (long)complaint, (long)strlen(complaint), 0);
    ask(EXIT, 1, 0, 0, 0);
}

void crash(void)
{
    ask(KILL, process, LINUX_SIGKILL, 0, 0);
}

int open(const char *path, int flags, ...)
{
    if (has_option("read-only"))
        return -1;
    return ask(OPEN, (long)path,
               (flags & O_ACCMODE) | (flags & O_CREAT ? LINUX_CREAT : 0) |
                   (flags & O_TRUNC ? LINUX_TRUNC : 0) | (flags & O_APPEND ? LINUX_APPEND : 0),
               0666, 0);
}

int close(int descriptor)
{
    return ask(CLOSE, descriptor, 0, 0, 0);
}

int unlink(const char *path)
{
    return ask(UNLINK, (long)path, 0, 0, 0);
}

off_t lseek(int descriptor, off_t offset, int whence)
{
    return ask(LSEEK, descriptor, offset, whence, 0);
}

int write(int descriptor, const void *bytes, size_t size)
{
    return ask(WRITE, descriptor, (long)bytes, (long)size, 0);
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
    static unsigned reads;

    require(!machine.is_measuring || !machine.interrupts_are_on, "a read with interrupts on\n");
    /* Two in a row, since a call that does not find its slot looks again. */
    if (machine.is_measuring && has_option("bad-reads") && ++reads % READS_PER_FAILURE < 2)
        return -1;
    return ask(PREAD, descriptor, (long)bytes, (long)size, offset);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    require(!machine.is_measuring || !machine.interrupts_are_on, "a write with interrupts on\n");
    if (offset && has_option("full-disk"))
        return -1;
    return ask(PWRITE, descriptor, (long)bytes, (long)size, offset);
}

unsigned long long mmap_eaddr(unsigned long long address, size_t size, int protection, int flags,
                              int descriptor, off_t offset)
{
    if (has_option("no-mapping"))
        return -1ULL;
    machine.mapping_size = size;
    machine.mapping = FAR_BIAS + (uint32_t)system_call((long)address, (long)size, protection, flags,
                                                       descriptor, offset, MMAP);
    return machine.mapping;
}

unsigned long long munmap_eaddr(unsigned long long address, size_t size)
{
    require(address == machine.mapping && size == machine.mapping_size, "a wrong munmap\n");
    machine.mapping = 0;
    return (unsigned long long)ask(MUNMAP, (long)(address - FAR_BIAS), (long)size, 0, 0);
}

pid_t linux_getpid(void)
{
    return process;
}

pid_t linux_gettid(void)
{
    return ask(GETTID, 0, 0, 0, 0);
}

unsigned spu_timebase(void)
{
    return has_option("no-timebase") ? 0 : TIMEBASE;
}

int atexit(void (*function)(void))
{
    at_exit = function;
    return 0;
}

/* A second context is a copy of this process that gives the same process id. */
void start(int count, char **arguments)
{
    unsigned long long context = 0x100200300;

    (void)count;
    options = arguments;
    process = ask(GETPID, 0, 0, 0, 0);
    print_figure("process", (uint32_t)process);
    if (has_option("two-contexts") && ask(FORK, 0, 0, 0, 0) == 0)
        context++;
    if (!has_option("own-setup"))
        __monstartup(has_option("standalone") ? 0 : context);

    int status = main();
    if (at_exit)
        at_exit();
    ask(WAITPID, -1, 0, 0, 0);
    ask(EXIT, status, 0, 0, 0);
}
