/* The program behind the recordings here, built with -O1 -pg -finstrument-functions. */
#include <gmonprof.h>
#include <pthread.h>

static volatile long sink;

__attribute__((noinline)) static void step(void)
{
    GMON_POINT("step");
    for (int i = 0; i < 20000000; i++)
        sink++;
}

static void *work(void *unused)
{
    GMON_BLOCK("work");
    for (int i = 0; i < 3; i++)
        step();
    return unused;
}

int main(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    return pthread_join(thread, NULL);
}
