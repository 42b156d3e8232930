/* Gets the descriptor numbers that it expects, uses them all, and forks.
 * expect: hot=200 in_child=200 */
#include "host.h"
#include <sys/resource.h>
BURNER(hot)
BURNER(in_child)
int main(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 12;
    setrlimit(RLIMIT_NOFILE, &limit);
    for (int file; (file = open("/dev/null", O_RDONLY)) >= 0;)
        SHOW(file);
    hot(200);
    IN_CHILD
    {
        in_child(200);
        raise(SIGKILL);
    }
}
