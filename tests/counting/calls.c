/* Known call counts, for -pg. With -DLIBRARY, the part that goes in a shared library. */
#include "host.h"

#include <sys/time.h>

#define APART __attribute__((noinline))

static volatile long sink;

#ifdef LIBRARY
APART void LIBRARY(void)
{
    sink++;
}
#else
void moncontrol(int mode);

BURNER(hot)

APART void leaf(void)
{
    sink++;
}

APART void first_target(void)
{
    sink++;
}

APART void second_target(void)
{
    sink += 2;
}

APART void while_off(void)
{
    sink += 3;
}

APART void in_child(void)
{
    sink += 4;
}

APART void cheap_caller(void)
{
    for (int i = 0; i < 99; i++)
        hot(0.5);
}

APART void costly_caller(void)
{
    hot(450);
    KEEP_FRAME();
}

static void *call_leaf(void *unused)
{
    for (int i = 0; i < 2000000; i++)
        leaf();
    return unused;
}

/* One call site, so that the handler's calls and the interrupted ones share a counter. */
APART void relay(void)
{
    leaf();
    KEEP_FRAME();
}

static volatile long handled;

static void on_alarm(int signal)
{
    relay();
    handled += signal == SIGALRM;
}

static void call_plugin(const char *path, const char *name, int count)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*function)(void) = (void (*)(void))dlsym(library, name);
    for (int i = 0; i < count; i++)
        function();
    dlclose(library);
}

int main(int argc, char **argv)
{
    void (*volatile targets[])(void) = {first_target, second_target, second_target};

    run_threads(4, call_leaf);
    for (int i = 0; i < 3000; i++)
        targets[i % 3]();
    moncontrol(0);
    while_off();
    moncontrol(1);
    cheap_caller();
    costly_caller();

    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int i = 0; i < 10000000; i++)
        relay();
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", 10000000 + handled);

    for (int round = 0; argc > 2 && round < 50; round++) {
        call_plugin(argv[1], "plugin_a", 2);
        call_plugin(argv[2], "plugin_b", 3);
    }
    if (argc > 2 && fork() == 0) {
        in_child();
        _exit(0);
    }
    wait(NULL);
    return 0;
}
#endif
