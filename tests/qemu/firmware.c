/* Knows nothing of the profiler. */
#include <stdlib.h>

void run(long rounds);

int main(void)
{
    run(200000);
    exit(0);
}
