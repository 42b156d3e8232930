/* Closes every descriptor, then reuses the low numbers for a file of its own.
 * expect: before=200 after=400 */
#include "host.h"
#include <sys/stat.h>
BURNER(before)
BURNER(after)
int main(void)
{
    struct stat file;
    before(200);
    int first = open("/dev/null", O_RDONLY);
    close_range(3, ~0U, 0);
    int data = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    for (int i = 0; i < 16; i++)
        dup(data);
    after(400);
    fstat(data, &file);
    printf("first %d, data %d, size %ld, next %d\n", first, data, (long)file.st_size, dup(data));
}
