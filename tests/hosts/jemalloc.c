/* Has jemalloc for its malloc, in threads and across a fork.
 * flags: -Wl,--no-as-needed -l:libjemalloc.so.2
 * expect: churn=600 */
#include "host.h"
__attribute__((noipa)) void *churn(void *unused)
{
    FOR_CPU_MS (200)
        for (size_t size = 1; size < 1 << 20; size += size / 64 + 1) {
            void *volatile block = malloc(size);
            free(block);
        }
    return unused;
}
int main(void)
{
    SHOW(dlsym(RTLD_DEFAULT, "mallctl") != NULL);
    run_threads(2, churn);
    IN_CHILD churn(NULL);
}
