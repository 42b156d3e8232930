/* Fails one exec after another, each of which cuts the recording to size, while its threads sleep
 * and keep finding new stacks. Then it exits under them.
 * expect: hot=200 */
#include "host.h"
BURNER(hot)
static volatile int interrupted;

static void left(unsigned path, int depth);
__attribute__((noipa)) static void branch(unsigned path, int depth)
{
    if (!depth)
        for (volatile int i = 0; i < 20000; i++)
            ;
    else if (path & 1)
        left(path >> 1, depth - 1);
    else
        branch(path >> 1, depth - 1);
    KEEP_FRAME();
}
__attribute__((noipa)) static void left(unsigned path, int depth)
{
    branch(path, depth);
    KEEP_FRAME();
}
static void *wander(void *unused)
{
    for (unsigned path = 1;; path = path * 1664525 + 1013904223)
        branch(path, 100);
    return unused;
}
static void *nap(void *unused)
{
    for (;;)
        interrupted += usleep(20000) != 0;
    return unused;
}
int main(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, wander, NULL);
    pthread_create(&thread, NULL, nap, NULL);
    for (int i = 0; i < 60; i++) {
        execl("./missing", "missing", NULL);
        usleep(5000);
    }
    hot(200);
    SHOW(interrupted);
}
