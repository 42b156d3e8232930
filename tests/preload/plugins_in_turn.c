/* Runs two plugins, one after the other at one address. PLUGIN's frame has FRAME bytes. */
#include "host.h"

#ifdef PLUGIN
void PLUGIN(void (*burn)(double))
{
    volatile char bytes[FRAME] = {0};

    burn(100 + bytes[0]);
    KEEP_FRAME();
}
#else
BURNER(hot)

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void (*)(double)))dlsym(library, argv[i + 1]))(hot);
        dlclose(library);
    }
    return 0;
}
#endif
