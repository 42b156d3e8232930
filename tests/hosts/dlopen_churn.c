/* Threads load and unload a library and walk the loader's list all the while.
 * expect: churn=2400 */
#include "host.h"
#include <link.h>
static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    return !info && size && data;
}
__attribute__((noipa)) void churn(long id)
{
    FOR_CPU_MS (600) {
        if (id % 2)
            dlclose(dlopen("libm.so.6", RTLD_NOW));
        else
            for (int i = 0; i < 2000; i++)
                dl_iterate_phdr(visit, NULL);
    }
}
static void *work(void *id)
{
    churn((long)id);
    return NULL;
}
int main(void)
{
    run_threads(4, work);
    puts("done");
}
