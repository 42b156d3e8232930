/* Has gaps between its segments, as older linkers leave them, and a library is mapped into one.
 * library: libinside.so -DLIBRARY -Wl,-Ttext-segment=0x10100000
 * flags: -no-pie -Wl,-z,max-page-size=0x200000,-z,noseparate-code,-z,norelro
 * flags: -Wl,-Ttext-segment=0x10000000,-rpath,$ORIGIN
 * expect: in_the_gap=200 around=200 */
#include "host.h"
#ifdef LIBRARY
BURNER(in_the_gap)
#else
BURNER(around)
static char data[1] = {1};
int main(void)
{
    char *function = dlsym(dlopen("libinside.so", RTLD_NOW), "in_the_gap");
    around(200);
    ((void (*)(double))function)(200);
    return !((char *)main < function && function < data);
}
#endif
