/* Cancels threads whose frame fits no cached rule, so that each sample goes into libunwind.
 * gently: -DROUNDS=100
 * expect: afterwards=200 */
#include "host.h"
#include <alloca.h>
BURNER(hot)
#ifndef ROUNDS
#define ROUNDS 1500
#endif
static int zeros;
static volatile long total;

__attribute__((noipa)) static void read_for_ever(size_t size, long b, long c, long d, long e,
                                                 long f, long on_stack)
{
    char bytes[1 << 16] __attribute__((aligned(64)));
    volatile char *more = alloca(size);

    *more = (char)(b + c + d + e + f + on_stack);
    for (;;)
        total += read(zeros, bytes, sizeof bytes);
}
static void *work(void *unused)
{
    read_for_ever(8, 1, 2, 3, 4, 5, 6);
    return unused;
}
/* A thread that died in libunwind would leave new stacks cut. This runs in a thread of its own,
 * since on a busy machine the ticks miss main's short turns, and their time is carried on. */
__attribute__((noipa)) void *afterwards(void *unused)
{
    hot(200);
    KEEP_FRAME();
    return unused;
}
int main(void)
{
    int lost = 0;

    zeros = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < ROUNDS && !lost; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        usleep(200 + i % 1000);
        pthread_cancel(thread);
        lost = pthread_timedjoin_np(thread, NULL, &(struct timespec){time(NULL) + 30, 0});
    }
    SHOW(lost);
    run_threads(1, afterwards);
}
