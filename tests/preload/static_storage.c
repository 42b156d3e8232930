/* As a plugin, has SIZE bytes of initial-exec thread-local storage. As a program, loads that. */
#include "host.h"
#ifdef SIZE
__thread char bytes[SIZE] __attribute__((tls_model("initial-exec")));
char *address(void)
{
    return bytes;
}
#else
int main(void)
{
    return !dlopen("./plugin.so", RTLD_NOW);
}
#endif
