/* Has threads of one sample each, then a child whose threads are too short for any. */
#include "host.h"
BURNER(hot)
static double work_ms = 2;
static void *work(void *unused)
{
    hot(work_ms);
    KEEP_FRAME();
    return unused;
}
int main(void)
{
    for (int i = 0; i < 50; i++)
        run_threads(1, work);
    work_ms = 0;
    IN_CHILD
    {
        run_threads(3, work);
        hot(50);
    }
}
