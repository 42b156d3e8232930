/* Replaces malloc and strlen with functions that must not be reentered.
 * library: libplugin.so -DPLUGIN -fno-builtin
 * flags: -rdynamic -fno-builtin
 * expect: plugin_work=400 */
#include "host.h"
#ifdef PLUGIN
__attribute__((noipa)) void plugin_work(void)
{
    FOR_CPU_MS (400)
        free(malloc(strlen("sixteen or so")));
}
#else
static void linger(void)
{
    static volatile int is_inside;
    if (is_inside++)
        abort();
    for (volatile int i = 0; i < 10000; i++)
        ;
    is_inside--;
}
void *__libc_malloc(size_t size);
void *malloc(size_t size)
{
    linger();
    return __libc_malloc(size);
}
size_t strlen(const char *text)
{
    linger();
    return strnlen(text, 1 << 20);
}
int main(void)
{
    ((void (*)(void))dlsym(dlopen("./libplugin.so", RTLD_NOW), "plugin_work"))();
}
#endif
