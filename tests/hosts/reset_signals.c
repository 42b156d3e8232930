/* Puts every signal back to its default, as daemons and shells do.
 * expect: hot=500 */
#include "host.h"
BURNER(hot)
int main(void)
{
    for (int s = 1; s < NSIG; s++)
        signal(s, SIG_DFL);
    hot(500);
    puts("alive");
}
