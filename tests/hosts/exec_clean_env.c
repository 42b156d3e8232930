/* Execs, with an empty environment, a program that then runs unprofiled.
 * expect: hot=400 */
#include "host.h"
BURNER(hot)
BURNER(after_exec)
int main(int argc, char **argv)
{
    if (argc > 1) {
        after_exec(200);
        puts("second image done");
        return 0;
    }
    hot(400);
    execle("/proc/self/exe", argv[0], "again", (char *)NULL, (char *[]){NULL});
    return 1;
}
