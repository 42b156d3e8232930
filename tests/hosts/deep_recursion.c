/* 50,000 frames deep: the stack may be cut, the time may not.
 * expect: hot=500 descend=500 */
#include "host.h"
BURNER(hot)
__attribute__((noipa)) void descend(int depth)
{
    depth ? descend(depth - 1) : hot(500);
    KEEP_FRAME();
}
int main(void)
{
    descend(50000);
}
