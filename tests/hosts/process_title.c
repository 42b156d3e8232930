/* Relies on how the kernel lays out its arguments, environment and auxiliary vector.
 * ends: 1
 * expect: work=300 */
#include "host.h"

#include <link.h>

BURNER(work)

int main(int count, char **arguments, char **environment)
{
    char **end = environment;

    while (*end)
        end++;
    for (const ElfW(auxv_t) *entry = (void *)(end + 1); entry->a_type; entry++)
        if (entry->a_type == AT_PAGESZ)
            SHOW(entry->a_un.a_val);
    environ = NULL;
    memset(arguments[0], 0, (size_t)(strchr(end[-1], '\0') - arguments[0]));
    work(300);
    return count;
}
