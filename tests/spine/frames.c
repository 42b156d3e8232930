/* Every shape of frame, as C or C++, until the comparison ends the process. */
#include <alloca.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __cplusplus
#include <map>
#include <string>
extern "C"
#endif
    void
    start_comparing(void);

#define APART __attribute__((noinline)) static

static volatile long sink;
static const char *volatile word = "a";

APART void through_stubs(void)
{
    for (int i = 0; i < 4000; i++)
        sink += (long)strlen(word);
}

APART void in_vdso(void)
{
    struct timespec now;
    for (int i = 0; i < 300; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

APART void through_libc(void)
{
    int numbers[200];
    char text[64];
    for (int i = 0; i < 200; i++)
        numbers[i] = i * 7919 % 211;
    qsort(numbers, 200, sizeof numbers[0], compare);
    sink += snprintf(text, sizeof text, "%f %d", (double)sink, numbers[3]);
}

APART void with_containers(void)
{
#ifdef __cplusplus
    std::map<std::string, int> counts;
    for (int i = 0; i < 30; i++)
        counts[std::to_string(i * 7919)] += i;
#endif
}

APART void realigned(int size)
{
    volatile char aligned[128] __attribute__((aligned(64)));
    volatile char *sized = (volatile char *)alloca(size);
    aligned[0] = sized[0] = 1;
    through_libc();
    sink += aligned[0] + sized[0];
}

APART void huge_frame(void)
{
    volatile char large[3 << 19];
    large[sink & 0xff] = 1;
    through_stubs();
    sink += large[sink & 0xff];
}

APART void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        realigned(16 + (int)(sink & 63));
    sink += depth;
}

static void on_signal(int signal)
{
    recurse(signal % 3);
    in_vdso();
}

int main(void)
{
    struct sigaction action;

    memset(&action, 0, sizeof action);
    action.sa_handler = on_signal;
    sigaction(SIGUSR1, &action, NULL);
    start_comparing();
    for (int round = 0;; round = (round + 1) % 9) {
        recurse(round);
        through_stubs();
        huge_frame();
        with_containers();
        raise(SIGUSR1);
    }
}
