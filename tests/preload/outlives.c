/* Leaves a child that works on, in a new place, once the file `go` exists. That then makes `ended`.
 */
#include "host.h"
#include <sys/stat.h>
BURNER(early)
BURNER(late)
__attribute__((noipa)) static void descend(int frames)
{
    if (frames)
        descend(frames - 1);
    else
        late(200);
    KEEP_FRAME();
}
int main(void)
{
    int ready[2];
    char byte = 0;

    if (pipe(ready) || fork())
        return read(ready[0], &byte, 1) != 1;
    early(100);
    if (write(ready[1], &byte, 1) != 1)
        return 1;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    for (int i = 0; i < 6000 && access("go", F_OK) != 0; i++)
        usleep(10000);
    descend(200);
    return mkdir("ended", 0700);
}
