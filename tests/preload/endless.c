/* Functions that never return, whose callers only a table can show. With LIBRARY, all but main. */
#include "host.h"

void outer(void);

#if defined(LIBRARY) || !defined(MAIN)
BURNER(hot)

__attribute__((noipa)) void serve(void)
{
    volatile char frame[200];

    for (;;) {
        hot(frame[0] = 100);
        hot(200);
        exit(0);
    }
}

__attribute__((noipa)) void outer(void)
{
    serve();
    KEEP_FRAME();
}
#endif

#ifndef LIBRARY
int main(int count, char **arguments)
{
    if (count == 3 && rename(arguments[1], arguments[2]) != 0)
        return 1;
    outer();
    KEEP_FRAME();
}
#endif
