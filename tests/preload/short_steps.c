/* Works and waits in turns, each shorter than the time between two samples. */
#include "host.h"
BURNER(hot)
int main(void)
{
    for (int i = 0; i < 400; i++) {
        hot(1);
        usleep(100);
    }
}
