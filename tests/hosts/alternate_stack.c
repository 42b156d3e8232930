/* Catches stack overflows on a tight alternate stack, works there, and jumps out.
 * flags: -D_FORTIFY_SOURCE=2
 * expect: in_handler=300 outside=300 */
#include "host.h"
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
BURNER(in_handler)
BURNER(outside)
static sigjmp_buf recovery;
static stack_t own, seen;
static int was_on_own;
static void handle(int signo)
{
    was_on_own = (size_t)((char *)&signo - (char *)own.ss_sp) < own.ss_size;
    sigaltstack(NULL, &seen);
    in_handler(100);
    siglongjmp(recovery, 1);
}
static __attribute__((noipa)) int overflow(volatile char *outer)
{
    volatile char frame[256] = {*outer};
    return *outer ? 0 : overflow(frame) + frame[1];
}
int main(void)
{
    own.ss_size = getauxval(AT_MINSIGSTKSZ) + 8192;
    char *block = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(block, 1 << 16, PROT_NONE);
    own.ss_sp = block + (1 << 16);
    sigaltstack(&own, &seen);
    SHOW(seen.ss_flags + seen.ss_size);
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    for (volatile int i = 0; i < 3; i++) {
        if (!sigsetjmp(recovery, 1))
            overflow(&(char){0});
        SHOW(was_on_own && seen.ss_sp == own.ss_sp);
        SHOW(seen.ss_flags);
        outside(100);
    }
    sigaction(SIGSEGV, NULL, &action);
    SHOW(action.sa_handler == handle && !(action.sa_flags & SA_SIGINFO));
    SHOW(sigaltstack(&(stack_t){.ss_sp = block, .ss_size = 1}, NULL) ? errno : 0);
}
