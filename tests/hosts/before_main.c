/* Calls wrappers before any constructor, and works in the constructor of a library.
 * library: libearly.so -DLIBRARY
 * flags: -Wl,--no-as-needed -L. -learly -Wl,-rpath,$ORIGIN
 * expect: constructing=200 early_thread=200 destructing=200 */
#include "host.h"
#ifdef LIBRARY
BURNER(constructing)
BURNER(destructing)
__attribute__((constructor)) static void construct(void)
{
    constructing(200);
}
__attribute__((destructor)) static void destruct(void)
{
    destructing(200);
}
#else
#include <semaphore.h>
BURNER(early_thread)
static char stack[1 << 16];
static pthread_t thread;
static sem_t go;
static void *work(void *unused)
{
    SHOW(sem_wait(&go));
    early_thread(200);
    return unused;
}
static void first_of_all(void)
{
    signal(SIGPROF, SIG_IGN);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sem_init(&go, 0, 0);
    pthread_create(&thread, NULL, work, NULL);
    usleep(10000);
}
__attribute__((section(".preinit_array"), used)) static void (*const hook)(void) = first_of_all;
int main(void)
{
    stack_t seen;
    sem_post(&go);
    pthread_join(thread, NULL);
    SHOW(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack);
    SHOW(signal(SIGPROF, SIG_DFL));
}
#endif
