/* A thread exits through cleanups in a library, which brings the first unwinder with it.
 * library: liblate.so -DLIBRARY -fexceptions
 * expect: cleaning=300 */
#include "host.h"
#ifdef LIBRARY
BURNER(cleaning)
static void clean(const int *ms)
{
    cleaning(*ms);
    puts("cleaned");
}
void *leave(void *result)
{
    __attribute__((cleanup(clean), unused)) int ms = 300;
    pthread_exit(result);
}
#else
int main(void)
{
    run_threads(1, (void *(*)(void *))dlsym(dlopen("./liblate.so", RTLD_NOW), "leave"));
}
#endif
