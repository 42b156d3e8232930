/* For boards with no C library. The compiler calls it to clear the tests' own structures. */
#include <stddef.h>

void *memset(void *start, int value, size_t size)
{
    for (volatile unsigned char *byte = start; size; size--)
        *byte++ = (unsigned char)value;
    return start;
}
