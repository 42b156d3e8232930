/* Changes its user while threads run, for which libc signals each of them.
 * warns: Permission denied
 * expect: hot=600 */
#include "host.h"
#include <sys/syscall.h>
BURNER(hot)
static pthread_barrier_t changed;
static void *work(void *number)
{
    for (int i = 0; i < 100; i++) {
        hot(2);
        if (!number && setegid(getegid()) != 0)
            puts("refused");
    }
    if (!number)
        SHOW(setuid(getuid() ?: 65534));
    pthread_barrier_wait(&changed);
    SHOW(syscall(SYS_getuid));
    hot(100);
    return NULL;
}
int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    pthread_barrier_init(&changed, NULL, 2);
    run_threads(2, work);
}
