/* Libraries found by RUNPATH take turns at one address.
 * library: plugins/libfirst.so -DWORK=first_work
 * library: plugins/libsecond.so -DWORK=other_work -fno-omit-frame-pointer
 * flags: -Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins
 * expect: first_work=200 other_work=400 main=600 */
#include "host.h"
#ifdef WORK
BURNER(WORK)
#else
static void call(const char *name, const char *function, double ms)
{
    void *library = dlopen(name, RTLD_NOW);
    ((void (*)(double))dlsym(library, function))(ms);
    dlclose(library);
}
int main(void)
{
    for (int i = 0; i < 4; i++) {
        call("libfirst.so", "first_work", 50);
        call("libsecond.so", "other_work", 100);
    }
    SHOW(dlerror() == NULL);
}
#endif
