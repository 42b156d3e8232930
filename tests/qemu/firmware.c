/* Cortex-M firmware around known.c. It knows nothing of the profiler. */
#include <stdint.h>

enum { STACK_TOP = 0x20010000, SEMIHOSTING_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

void run(long rounds);

void reset(void)
{
    run(10000);
#ifdef __arm__
    __asm__ volatile("mov r0, %0; mov r1, %1; bkpt 0xab" ::"r"(SEMIHOSTING_EXIT),
                     "r"(APPLICATION_EXIT)
                     : "r0", "r1");
#endif
}

__attribute__((section(".vectors"), used)) static const struct {
    uintptr_t stack;
    void (*start)(void);
} vectors = {STACK_TOP, reset};
