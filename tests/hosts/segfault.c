/* Crashes, and must still die of SIGSEGV.
 * ends: -11
 * expect: hot=500 */
#include "host.h"
BURNER(hot)
int main(void)
{
    hot(500);
    *(volatile int *)0 = 1;
}
