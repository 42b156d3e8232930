/* Two functions with known times and call counts. With an argument it goes on for a minute. */
#include "host.h"

BURNER(light)
BURNER(heavy)

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < (argc > 1 ? 1500 : 10); i++) {
        light(10);
        heavy(15);
        heavy(15);
    }
    return 0;
}
