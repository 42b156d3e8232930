/* One thread works in a library while another loads and unloads its neighbours in the loader's
 * list, and in memory. Arguments: the library, and then the neighbours. */
#include "host.h"
#include <stdatomic.h>
#ifdef WORK
BURNER(WORK)
#else
enum { MOST = 16 };
static char **neighbours;
static void *loaded[MOST];
static atomic_int is_done;

static void *swap_neighbours(void *unused)
{
    for (unsigned seed = 1; !is_done;) {
        int i = rand_r(&seed) % MOST;
        if (loaded[i])
            dlclose(loaded[i]);
        loaded[i] = loaded[i] ? NULL : dlopen(neighbours[i], RTLD_NOW);
    }
    return unused;
}

int main(int count, char **arguments)
{
    pthread_t swapper;

    neighbours = arguments + 2;
    for (int i = 0; i < count - 2; i++)
        loaded[i] = dlopen(neighbours[i], RTLD_NOW);
    pthread_create(&swapper, NULL, swap_neighbours, NULL);
    for (int round = 0; round < 40; round++) {
        void *library = dlopen(arguments[1], RTLD_NOW);
        ((void (*)(double))dlsym(library, "steady_work"))(20);
        dlclose(library);
    }
    is_done = 1;
    return pthread_join(swapper, NULL);
}
#endif
