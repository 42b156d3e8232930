/* Execs while a child that it has just forked is yet to run.
 * expect: hot=400 */
#include "host.h"
BURNER(hot)
static void dawdle(void)
{
    usleep(300000);
}
static void first_of_all(void)
{
    pthread_atfork(NULL, NULL, dawdle);
}
__attribute__((section(".preinit_array"), used)) static void (*const hook)(void) = first_of_all;
int main(int argc, char **argv)
{
    hot(200);
    if (argc == 1 && fork() > 0)
        execl(argv[0], argv[0], "again", NULL);
}
