/* Has an allocator that calls wrapped functions as it starts, and the dlsym of a glibc before 2.34,
 * which allocates at its first call.
 * flags: -rdynamic -fno-builtin -O2
 * expect: hot=300 */
#include "host.h"
BURNER(hot)
void *__libc_calloc(size_t count, size_t size);
void *calloc(size_t count, size_t size)
{
    static int has_started;
    if (!has_started)
        has_started = syscall(SYS_getpid) > 0 && write(1, "", 0) == 0;
    return __libc_calloc(count, size);
}
void *dlsym(void *handle, const char *name)
{
    static void *(*next)(void *, const char *);
    static void *volatile buffer;
    if (!buffer)
        buffer = calloc(1, 1);
    if (!next)
        next =
            dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5") ?: dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
    return next(handle, name); /* a tail call, so that it sees who asks */
}
int main(void)
{
    hot(300);
}
