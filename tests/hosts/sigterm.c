/* Stopped the way a server is, with no handler of its own.
 * ends: -15
 * expect: hot=500 */
#include "host.h"
BURNER(hot)
int main(void)
{
    hot(500);
    kill(getpid(), SIGTERM);
    pause();
}
