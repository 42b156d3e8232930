/* Threads fork while others are being sampled.
 * expect: hot=1200 */
#include "host.h"
BURNER(hot)
static _Atomic int failures;
static void *work(void *unused)
{
    for (int i = 0; i < 5; i++) {
        int status = 1;
        hot(20);
        pid_t child = fork();
        if (child == 0) {
            hot(60);
            _exit(0);
        }
        failures += waitpid(child, &status, 0) != child || status;
    }
    return unused;
}
int main(void)
{
    run_threads(3, work);
    SHOW(failures);
}
