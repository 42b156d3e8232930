/* Works inside a handler whose mask was filled with memset.
 * expect: in_handler=300 outside=300 main=600 */
#include "host.h"
BURNER(in_handler)
BURNER(outside)
static void handle(int signo)
{
    in_handler(300);
    KEEP_FRAME();
}
int main(void)
{
    struct sigaction action = {.sa_handler = handle}, seen;
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR1, NULL, &seen);
    SHOW(seen.sa_mask.__val[0]);
    raise(SIGUSR1);
    outside(300);
}
