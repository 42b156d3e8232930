/* The profile belongs in the directory where the program started.
 * expect: hot=500 */
#include "host.h"
BURNER(hot)
int main(void)
{
    printf("%d\n", chdir("/proc"));
    hot(500);
}
