/* Calls down through so many frames, and then calls back. Built with SELF and NEXT, it is one of
 * several libraries that call each other. Each `path` gives other return addresses all the way. */
#include "chain.h"

#ifndef SELF
#define SELF chain_first
#define NEXT chain_first
#endif

#define CALL_SITE(number)                                                                          \
    case number:                                                                                   \
        callee(frames - 1, path, innermost);                                                       \
        __asm__ volatile("" ::"i"(number));                                                        \
        break;

enum { FRAMES_IN_A_LIBRARY = 10 };

void SELF(int frames, int path, void (*innermost)(void))
{
    chain_link *const callees[] = {NEXT, SELF};
    chain_link *volatile callee = callees[frames % FRAMES_IN_A_LIBRARY != 0];

    switch (frames == 1 ? PATHS : (path + frames) % PATHS) {
        CALL_SITE(0)
        CALL_SITE(1)
        CALL_SITE(2)
        CALL_SITE(3)
        CALL_SITE(4)
        CALL_SITE(5)
        CALL_SITE(6)
    default:
        innermost();
        __asm__ volatile("");
    }
}
