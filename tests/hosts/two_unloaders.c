/* Two threads each load, run and unload a library that counts its calls. One is linked at an
 * address of its own.
 * library: libfirst.so -DWORK=first_work -pg
 * library: libsecond.so -DWORK=other_work -pg -Wl,-Ttext-segment=0x10000000
 * flags: -Wl,-rpath,$ORIGIN
 * expect: first_work=200 other_work=200 */
#include "host.h"
#ifdef WORK
BURNER(WORK)
#else
static void *load_again_and_again(void *is_second)
{
    for (int i = 0; i < 3000; i++) {
        void *library = dlopen(is_second ? "libsecond.so" : "libfirst.so", RTLD_NOW);
        ((void (*)(double))dlsym(library, is_second ? "other_work" : "first_work"))(i ? 0 : 200);
        dlclose(library);
    }
    return NULL;
}
int main(void)
{
    run_threads(2, load_again_and_again);
}
#endif
