/* The child's work is profiled, and the parent's is not counted twice.
 * expect: parent=400 child=600 */
#include "host.h"
BURNER(parent)
BURNER(child)
int main(void)
{
    int status;
    parent(400);
    if (fork() == 0) {
        child(600);
        exit(7);
    }
    wait(&status);
    printf("child status %d\n", status);
}
