/* Works in a library, or in code of its own making, whose file then goes in one of several ways. */
#include "host.h"
#include <sys/mman.h>
#include <sys/sendfile.h>

#ifdef WORK
BURNER(WORK)
void entry(double ms)
{
    WORK(ms);
    KEEP_FRAME();
}
#else
BURNER(in_program)

static void *load(const char *way)
{
    char name[64] = "./plugin.so";

    if (!strcmp(way, "memfd")) {
        int memory = memfd_create("plugin", 0);
        sendfile(memory, open(name, O_RDONLY), NULL, 1 << 24);
        snprintf(name, sizeof name, "/proc/self/fd/%d", memory);
    }
    if (!strcmp(way, "chroot") && (chroot("jail") != 0 || chdir("/") != 0))
        return NULL;
    return dlopen(name, RTLD_NOW);
}

int main(int count, char **words)
{
    const char *way = count > 1 ? words[1] : "";
    void *library = load(way);

    if (!library)
        return 3;
    void (*work)(double) = (void (*)(double))dlsym(library, "entry");
    if (!strcmp(way, "deleted"))
        unlink("plugin.so");
    if (!strcmp(way, "moved away") && chdir("/") != 0)
        return 3;
    work(100);
    if (!strncmp(way, "replaced", strlen("replaced")))
        rename("newer.so", "plugin.so");
    work(100);
    if (!strcmp(way, "replaced and closed"))
        dlclose(library);
    if (!strcmp(way, "replaced and killed"))
        raise(SIGKILL);
    in_program(100);
}
#endif
