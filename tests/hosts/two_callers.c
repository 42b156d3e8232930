/* One callee, cheap from one caller and costly from the other.
 * ends: 3
 * expect: hot=800 cheap_caller=200 costly_caller=600 main=800 */
#include "host.h"
BURNER(hot)
__attribute__((noipa)) void cheap_caller(void)
{
    for (int i = 0; i < 100; i++)
        hot(2);
}
__attribute__((noipa)) void costly_caller(void)
{
    hot(600);
    KEEP_FRAME();
}
int main(void)
{
    cheap_caller();
    costly_caller();
    return 3;
}
