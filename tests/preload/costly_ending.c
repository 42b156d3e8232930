/* Threads that each do 60 ms of shallow work, and end in work whose stack is costly to walk. */
#include "host.h"

enum { THREADS = 8, DEPTH = 60000 };

BURNER(shallow)
BURNER(deep)

static __attribute__((noipa)) void descend(int depth, double ms)
{
    if (depth)
        descend(depth - 1, ms);
    else
        deep(ms);
    KEEP_FRAME();
}

static void *work(void *number)
{
    shallow(60);
    descend(DEPTH, 30 + 5 * (double)(long)number);
    return NULL;
}

int main(void)
{
    for (long i = 0; i < THREADS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, (void *)i);
        pthread_join(thread, NULL);
    }
}
