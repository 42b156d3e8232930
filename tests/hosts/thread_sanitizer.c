/* Is built with a sanitizer, which has wrappers, stacks and handlers of its own.
 * flags: -fsanitize=thread
 * expect: hot=600 */
#include "host.h"
BURNER(hot)
static void *work(void *unused)
{
    hot(200);
    return unused;
}
int main(void)
{
    work(NULL);
    run_threads(2, work);
    puts("done");
}
