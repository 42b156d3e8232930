/* Limits its own address space, file size and locked memory, and lives within them.
 * warns: Permission denied|File too large
 * expect: hot=400 */
#include "host.h"
#include <sys/mman.h>
#include <sys/resource.h>
/* An old glibc's libdl and libpthread take 2 MiB of addresses each. */
enum { LOCKED = (__GLIBC_PREREQ(2, 34) ? 8 : 12) << 20 };
BURNER(hot)
int main(void)
{
    IN_CHILD
    {
        hot(100);
        int is_limited = !setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){LOCKED, LOCKED});
        SHOW(setuid(getuid() ?: 65534));
        SHOW(is_limited && mlockall(MCL_CURRENT));
        hot(100);
    }
    setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    void *volatile block = malloc(48 << 20);
    SHOW(block != NULL);
    hot(200);
    free(block);
}
