/* Goes through stacks that look like the one before, until the comparison ends the process. */
#include "host.h"

#include <alloca.h>
#include <stdint.h>

typedef void step(int depth);

#ifdef PLUGIN
void PLUGIN(step *next)
{
    next(2);
    KEEP_FRAME();
}
#else
#define APART __attribute__((noipa)) static

static uintptr_t level;
static step *innermost;

APART void spin(int depth)
{
    for (volatile int i = depth; i < 30000; i++)
        continue;
}

/* It saves its caller's frame pointer, which a walk then finds on the stack. */
APART void spin_under_a_frame(int depth)
{
    volatile char *volatile bytes = alloca((size_t)depth + 1);

    spin(depth);
    (void)bytes;
}

/* From any caller it goes down to the same place, over the frames of deeper calls before it. */
APART void to_one_level(int depth)
{
    char *volatile bytes = alloca((uintptr_t)__builtin_frame_address(0) - level);

    innermost(depth);
    (void)bytes;
}

APART void by_a_detour(int depth)
{
    volatile char untouched[256];

    __asm__ volatile("" ::"r"(untouched));
    to_one_level(depth);
    KEEP_FRAME();
}

static step left, right;

/* Their frames are alike, so only a return address tells one path from another. */
#define TWIN(name)                                                                                 \
    APART void name(int depth)                                                                     \
    {                                                                                              \
        (!depth ? spin : random() % 16 ? left : right)(depth - 1);                                 \
        KEEP_FRAME();                                                                              \
    }
TWIN(left)
TWIN(right)

APART void with_signals(int depth)
{
    sigset_t alarm;

    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
    for (int i = 0; i < 8; i++)
        left(depth);
    sigprocmask(SIG_BLOCK, &alarm, NULL);
}

static void pad_and_call(void (*plugin)(step *))
{
    volatile char untouched[16384]; /* so that the loader's calls leave the frames below alone */

    __asm__ volatile("" ::"r"(untouched));
    plugin(with_signals);
    KEEP_FRAME();
}

/* They take turns at one address. */
APART void through_a_plugin(int turn)
{
    void *library = dlopen(turn % 2 ? "./libfirst.so" : "./libother.so", RTLD_NOW);
    void (*plugin)(step *) = (void (*)(step *))dlsym(library, turn % 2 ? "first" : "other");

    pad_and_call(plugin);
    dlclose(library);
}

int main(int argc, char **argv)
{
    level = (uintptr_t)__builtin_frame_address(0) - 2048;
    for (int turn = 0;; turn++) {
        innermost = turn / 64 % 2 ? spin : spin_under_a_frame;
        if (!strcmp(argv[argc - 1], "twins"))
            left(20);
        else if (!strcmp(argv[argc - 1], "levels"))
            (random() % 2 ? to_one_level : by_a_detour)(0);
        else
            through_a_plugin(turn);
    }
}
#endif
