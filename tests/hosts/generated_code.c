/* Spends its time in code that it wrote itself, and in a function called from there.
 * expect: run_generated=600 callback=300 */
#include "host.h"
#include <sys/mman.h>
BURNER(callback)
#ifdef __x86_64__
/* Counts its first argument down, then calls its second inside a frame. */
static const char code[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\xff\xd6\x5d\xc3";
#else
static const unsigned code[] = {0xa9bf7bfd, 0x910003fd, 0xf1000400, 0x54ffffe1,
                                0xd63f0020, 0xa8c17bfd, 0xd65f03c0};
#endif
static void nothing(void)
{
}
static void call_back(void)
{
    callback(300);
}
__attribute__((noipa)) void run_generated(void (*generated)(long, void (*)(void)))
{
    FOR_CPU_MS (300)
        generated(1000000, nothing);
    generated(1, call_back);
    KEEP_FRAME();
}
int main(void)
{
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(page, page + sizeof code);
    run_generated((void (*)(long, void (*)(void)))page);
}
