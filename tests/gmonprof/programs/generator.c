/* Generates code and names it, and runs it in a child of a child. */
#include "host.h"
#include <sys/mman.h>

#ifdef __x86_64__
static const char code[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
#else
static const unsigned code[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif

static void name_code(const char *page, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "perf-%d.map", getpid());
    FILE *map = fopen(path, "a");
    fprintf(map, "%lx 40 %s\n", (unsigned long)page, name);
    fclose(map);
}

int main(void)
{
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memcpy(page, code, sizeof code);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(page, page + sizeof code);
    name_code(page, "inherited 7");
    IN_CHILD
    {
        IN_CHILD
        {
            FOR_CPU_MS (200)
                ((void (*)(long))page)(1000000);
        }
    }
    name_code(page, "made after the fork");
}
