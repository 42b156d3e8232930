/* Has a thousand small threads alive at once, which then work. Prints its mappings, and its size in
 * KiB. */
#include "host.h"
#include <limits.h>
#include <sys/mman.h>
#include <ucontext.h>
BURNER(hot)
enum { THREADS = 1000, WORKERS = 50 };
static pthread_barrier_t all_started;
static volatile sig_atomic_t caught;
static int has_tiny_stacks;

static void on_signal(int signal)
{
    caught = signal;
}
static void spin(void)
{
    for (volatile int i = 0; i < 5000000; i++)
        ;
}
/* One that is too small for a signal's frame, above a guard. */
static void work_on_tiny_stack(void)
{
    char *block = mmap(NULL, 2 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ucontext_t tiny;
    ucontext_t back;

    mprotect(block + (1 << 16), 1 << 16, PROT_READ | PROT_WRITE);
    getcontext(&tiny);
    tiny.uc_stack = (stack_t){.ss_sp = block + (1 << 16), .ss_size = 512};
    tiny.uc_link = &back;
    makecontext(&tiny, spin, 0);
    swapcontext(&back, &tiny);
}
static void *work(void *number)
{
    static __thread char room[1 << 14];
    stack_t seen;

    pthread_barrier_wait(&all_started);
    pthread_barrier_wait(&all_started);
    if ((long)number % (THREADS / WORKERS))
        return NULL;
    hot(10);
    if (has_tiny_stacks)
        work_on_tiny_stack();
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &seen);
    raise(SIGUSR1);
    hot(10);
    return seen.ss_flags == SS_DISABLE && caught ? NULL : &all_started;
}
static void show_size(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    unsigned long count = 0;
    unsigned long size = 0;

    for (char line[PATH_MAX + 100], *dash; fgets(line, sizeof line, maps); count++) {
        unsigned long start = strtoul(line, &dash, 16);
        size += strtoul(dash + 1, NULL, 16) - start;
    }
    printf("%lu %lu\n", count, size >> 10);
}
int main(int argc, char **argv)
{
    static pthread_t threads[THREADS];
    pthread_attr_t small;
    void *trouble = NULL;

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    has_tiny_stacks = argc > 1 && argv[1];
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (48 << 10));
    pthread_barrier_init(&all_started, NULL, THREADS + 1);
    for (long i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], &small, work, (void *)i))
            return 1;
    pthread_barrier_wait(&all_started);
    show_size();
    pthread_barrier_wait(&all_started);
    for (int i = 0; i < THREADS && !trouble; i++)
        pthread_join(threads[i], &trouble);
    return trouble ? 2 : 0;
}
