/* Limits its own address space, file size and locked memory, and lives within them.
 * warns: Permission denied|File too large
 * expect: hot=400 */
#include "host.h"
#include <sys/mman.h>
#include <sys/resource.h>
BURNER(hot)
int main(void)
{
    IN_CHILD
    {
        hot(100);
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 << 20, 8 << 20});
        SHOW(setuid(getuid() ?: 65534));
        SHOW(mlockall(MCL_CURRENT));
        hot(100);
    }
    setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    void *volatile block = malloc(48 << 20);
    SHOW(block != NULL);
    hot(200);
    free(block);
}
