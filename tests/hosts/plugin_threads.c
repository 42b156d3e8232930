/* A program with no threads of its own loads a library that starts them and a timer. Before glibc
 * 2.34, libpthread and librt arrive only then.
 * library: libplugin.so -DPLUGIN -lrt
 * flags: -Wl,--as-needed,-rpath,$ORIGIN
 * expect: work=400 */
#include "host.h"
#ifdef PLUGIN
#include <semaphore.h>
BURNER(work)
static sem_t has_fired;
static void *start(void *unused)
{
    work(150);
    return unused;
}
static void on_timer(union sigval unused)
{
    start(unused.sival_ptr);
    sem_post(&has_fired); /* a tail call, so the plugin can be closed at once */
}
static void *start_briefly(void *unused)
{
    work(125);
    return unused;
}
void run(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    run_threads(2, start_briefly);
    sem_init(&has_fired, 0, 0);
    SHOW(timer_create(CLOCK_MONOTONIC, &event, &timer));
    SHOW(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL));
    SHOW(sem_wait(&has_fired));
    SHOW(timer_delete(timer));
}
#else
int main(void)
{
    void *plugin = dlopen("libplugin.so", RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "run"))();
    dlclose(plugin);
    SHOW(dlopen("libplugin.so", RTLD_NOW | RTLD_NOLOAD) == NULL);
}
#endif
