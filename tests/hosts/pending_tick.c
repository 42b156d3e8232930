/* Asks about SIGPROF while a tick is pending, behind a mask that the library did not see it set.
 * expect: hot=300 */
#include "host.h"
#include <gnu/lib-names.h>
BURNER(hot)
BURNER(masked)
int main(void)
{
    __typeof__(&sigprocmask) libcs = dlsym(dlopen(LIBC_SO, RTLD_NOW), "sigprocmask");
    struct sigaction action;
    sigset_t profiling;

    sigemptyset(&profiling);
    sigaddset(&profiling, SIGPROF);
    libcs(SIG_BLOCK, &profiling, NULL);
    masked(30);
    SHOW(sigaction(SIGPROF, NULL, &action));
    libcs(SIG_UNBLOCK, &profiling, NULL);
    hot(300);
}
