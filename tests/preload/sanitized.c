/* Is built with a sanitizer. It does much that both tools wrap, then makes the mistake that its
 * argument names. */
#include "host.h"
#include <poll.h>
#include <setjmp.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
BURNER(hot)
static volatile sig_atomic_t caught;
static volatile int shared;
static void *volatile kept;
static sigjmp_buf back;

static void on_signal(int signal, siginfo_t *info, void *context)
{
    caught += signal == info->si_signo && context;
}
static void jump_back(int signal)
{
    siglongjmp(back, signal);
}
static void use_signals(void)
{
    static char room[1 << 17];
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction old;
    stack_t before;
    sigset_t set;

    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &before);
    sigaction(SIGUSR1, &action, &old);
    SHOW(old.sa_handler == SIG_DFL);
    raise(SIGUSR1);
    SHOW(poll(NULL, 0, 1) + caught);
    SHOW(sigaltstack(&before, NULL));
    signal(SIGUSR2, jump_back);
    if (!sigsetjmp(back, 1))
        raise(SIGUSR2);
    sigemptyset(&set);
    SHOW(close(signalfd(-1, &set, 0)));
    SHOW(syscall(SYS_getpid) == getpid());
}
static void *work(void *unused)
{
    hot(50);
    pthread_exit(unused);
}
static void *nap(void *unused)
{
    for (;;)
        usleep(1000);
    return unused;
}
/* Blocks that only a thread's argument and the environment point to are no leaks. */
static void *give_away(void *unused)
{
    pthread_t thread;

    kept = strdup("PATH=/usr/bin:/bin");
    putenv(kept);
    kept = malloc(100);
    pthread_create(&thread, NULL, nap, kept);
    kept = NULL;
    pthread_detach(thread);
    return unused;
}
static void *race(void *unused)
{
    shared++;
    usleep(20000);
    return unused;
}
static void *leak(void *unused)
{
    for (int i = 0; i < 10; i++)
        kept = malloc(100);
    kept = NULL;
    return unused;
}
__attribute__((noipa)) static int descend(int depth)
{
    volatile char frame[512] = {0};
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}
static void *overflow(void *unused)
{
    shared = descend(0);
    return unused;
}
static void make_mistake(const char *kind)
{
    kept = malloc(8);
    if (!strcmp(kind, "heap"))
        ((volatile char *)kept)[8 + shared] = 1;
    if (!strcmp(kind, "uninitialized") && *(volatile char *)kept == 7) /* NOLINT: on purpose */
        puts("seven");
    free(kept);
    if (!strcmp(kind, "leak"))
        run_threads(1, leak);
    if (!strcmp(kind, "given"))
        run_threads(1, give_away);
    if (!strcmp(kind, "race"))
        run_threads(2, race);
    if (!strcmp(kind, "stack"))
        run_threads(1, overflow);
    if (!strcmp(kind, "shift"))
        shared = 1 << (40 + shared);
}

#ifdef OWN_OPTIONS
const char *__asan_default_options(void)
{
    return "exitcode=42";
}
#endif

int main(int argc, char **argv)
{
    pthread_t napper;

    if (argc > 1 && strcmp(argv[1], "none") != 0) {
        hot(20);
        make_mistake(argv[1]);
    }
    if (argc > 1)
        return 0;
    hot(100);
    use_signals();
    IN_CHILD
    {
        hot(50);
        execl(argv[0], argv[0], "none", NULL);
    }
    run_threads(3, work);
    pthread_create(&napper, NULL, nap, NULL);
    pthread_cancel(napper);
    SHOW(pthread_join(napper, NULL));
    SHOW(dlclose(dlopen("libm.so.6", RTLD_NOW)));
}
