/* Leaves without running destructors.
 * ends: 5
 * expect: hot=500 */
#include "host.h"
BURNER(hot)
int main(void)
{
    hot(500);
    _exit(5);
}
