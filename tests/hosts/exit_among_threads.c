/* Named threads call exit at once while another is still running.
 * ends: 3
 * expect: hot=400 */
#include "host.h"
BURNER(hot)
BURNER(endless)
static pthread_barrier_t done;
static void *work(void *number)
{
    pthread_setname_np(pthread_self(), number ? "second" : "first");
    hot(200);
    pthread_barrier_wait(&done);
    exit(3);
}
static void *go_on(void *unused)
{
    endless(1e9);
    return unused;
}
int main(void)
{
    pthread_t thread;
    pthread_barrier_init(&done, NULL, 2);
    pthread_create(&thread, NULL, go_on, NULL);
    run_threads(2, work);
}
