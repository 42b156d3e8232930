/* Spends 500 ms in `deep`, under as many frames as its argument says, and 500 ms in `shallow`, in
 * turns of a few. Prints the CPU time that signals took from it, in thousandths. */
#include "host.h"

enum { TURN_MS = 5 };
static const double SHORTEST_GAP_MS = 0.04;
static double lost;

#define WORKER(name)                                                                               \
    __attribute__((noipa)) void name(double ms)                                                    \
    {                                                                                              \
        double last = clock_ms(CLOCK_MONOTONIC);                                                   \
        double cpu = thread_cpu_ms();                                                              \
        for (double done = 0, now; done < ms; last = now) {                                        \
            for (volatile int i = 0; i < 2000; i++)                                                \
                ;                                                                                  \
            now = clock_ms(CLOCK_MONOTONIC);                                                       \
            done += now - last < SHORTEST_GAP_MS ? now - last : 0;                                 \
        }                                                                                          \
        lost += thread_cpu_ms() - cpu - ms;                                                        \
    }
WORKER(deep)
WORKER(shallow)

__attribute__((noipa)) static void descend(int frames, double ms)
{
    if (frames)
        descend(frames - 1, ms);
    else
        deep(ms);
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    unsigned seed = argc;

    for (int turn = 0; turn < 500 / TURN_MS; turn++) {
        double ms = TURN_MS * (0.5 + rand_r(&seed) / (double)RAND_MAX);
        descend(atoi(argv[1]), ms);
        shallow(ms);
    }
    printf("%.0f\n", 1000 * lost / thread_cpu_ms());
}
