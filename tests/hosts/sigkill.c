/* Killed outright, as by the out-of-memory killer.
 * ends: -9
 * expect: hot=500 */
#include "host.h"
BURNER(hot)
int main(void)
{
    hot(500);
    kill(getpid(), SIGKILL);
}
