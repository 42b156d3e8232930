/* Inlined, local, cold and imported code, for naming. */
#include <unistd.h>

static volatile int sink;

static inline __attribute__((always_inline)) void inner(int value)
{
    sink += value * 3; /* in inner */
}

static inline __attribute__((always_inline)) void middle(int value)
{
    for (int i = 0; i < value; i++)
        inner(i); /* in middle */
}

int before(int value)
{
    return value + sink;
}

static __attribute__((noinline)) void hidden(int value)
{
    middle(value); /* in hidden */
}

__attribute__((cold, noinline)) void complain(void)
{
    sink = getpid();
}

int exported(int value)
{
    if (value == 12345) {
        complain();
        sink = getpgrp();
    }
    hidden(value);
    return getppid() + 1;
}
