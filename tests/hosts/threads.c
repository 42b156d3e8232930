/* Threads with unequal work, all gone before exit.
 * expect: light=400 heavy=1200 */
#include "host.h"
BURNER(light)
BURNER(heavy)
static void *work(void *id)
{
    (long)id % 2 ? heavy(600) : light(200);
    return NULL;
}
int main(void)
{
    run_threads(4, work);
}
