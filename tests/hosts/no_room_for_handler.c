/* Overflows its stack, with a handler that asks for an alternate one and has none.
 * ends: -11
 * expect: hot=200 */
#include "host.h"
BURNER(hot)
static void on_fault(int signal)
{
    _exit(signal);
}
__attribute__((noipa)) static int descend(int depth)
{
    volatile char frame[512] = {0};
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}
static void *overflow(void *unused)
{
    return descend(0) ? unused : NULL;
}
int main(void)
{
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER},
              NULL);
    hot(200);
    run_threads(1, overflow);
}
