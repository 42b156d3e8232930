/* Times itself with clock(), which must keep its fine resolution.
 * expect: hot=500 */
#include "host.h"
BURNER(hot)
int main(void)
{
    int stood_still = 0;
    hot(500);
    for (int i = 0; i < 100; i++) {
        clock_t start = clock();
        for (volatile int k = 0; k < 100000; k++)
            ;
        stood_still += clock() == start;
    }
    printf("clock is %s\n", stood_still > 10 ? "coarse" : "fine");
}
