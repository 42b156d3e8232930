/* For disassembly on any processor: a loop, with a function inlined in it. */
volatile int sink;

static inline __attribute__((always_inline)) void square(int value)
{
    sink = value * value; /* in square */
}

void _start(void) /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
{
    for (int i = 0; i < sink; i++)
        square(i); /* in start */
    /* no code */
    sink = 1;
}
