/* A small operating system for a Cortex-M, built once for each of its parts. The kernel loads two
 * programs at one address in turn. Both call a library, which calls the kernel. */
#include <stdint.h>

#ifndef PART /* 1 and 2 are the programs, and 3 is the library */
#define PART 4
#endif

typedef void (*service)(void);
typedef void (*library)(long rounds, service call_kernel);
typedef void (*program)(library shared, service call_kernel);

#ifdef __arm__
#define ADDED_TO "r3", "cc" /* by an instruction that differs in each part */
#else
#define ADDED_TO "cc"
#endif

__attribute__((always_inline)) static inline void spin(long rounds)
{
    for (volatile long i = 0; i < rounds; i++)
        __asm__ volatile(".rept 48\n\t.hword 0x3300 + %c0\n\t.endr" : : "i"(PART) : ADDED_TO);
}

#if PART == 1 || PART == 2
void start(library shared, service call_kernel)
{
    spin(1000L * PART);
    shared(3000L * PART, call_kernel);
    __asm__ volatile("");
}
#elif PART == 3
void start(long rounds, service call_kernel)
{
    spin(rounds / 2);
    call_kernel();
    spin(rounds / 2);
}
#else
enum { STACK_TOP = 0x20010000, PROGRAM = 0x20001000, LIBRARY = 0x20004a04, IMAGE_SIZE = 512 };

#define IMAGE(name)                                                                                \
    extern const char name[];                                                                      \
    __asm__(".pushsection .data\n" #name ": .incbin \"" #name ".bin\"\n.popsection")

IMAGE(first);
IMAGE(second);
IMAGE(shared);

static uintptr_t load(uintptr_t address, const char *image)
{
    for (int i = 0; i < IMAGE_SIZE; i++)
        ((volatile char *)address)[i] = image[i];
    return address + 1;
}

static void serve(void)
{
    spin(500);
}

void start(void)
{
    library loaded = (library)load(LIBRARY, shared);

    for (int i = 0; i < 10; i++)
        ((program)load(PROGRAM, i % 2 ? second : first))(loaded, serve);
#ifdef __arm__
    __asm__ volatile("mov r0, #0x18; ldr r1, =0x20026; bkpt 0xab" : : : "r0", "r1");
#endif
}

__attribute__((section(".vectors"), used)) static const struct {
    uintptr_t stack;
    void (*start)(void);
} vectors = {STACK_TOP, start};
#endif
