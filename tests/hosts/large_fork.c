/* Forks when that takes longer than a tick, and walks the loader's list under its lock.
 * expect: visit=300 */
#include "host.h"
#include <link.h>
#include <sys/mman.h>
BURNER(visit)
static int visit_first(struct dl_phdr_info *module, size_t size, void *unused)
{
    visit(150);
    return 1;
}
static void *iterate(void *unused)
{
    dl_iterate_phdr(visit_first, NULL);
    return unused;
}
int main(void)
{
    /* Unlike neighbours do not merge, and fork copies each. */
    for (int i = 0; i < 40000; i++)
        if (mmap(NULL, 4096, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
            MAP_FAILED)
            return 1;
    IN_CHILD usleep(1);
    run_threads(2, iterate);
}
