/* Usage: burn MILLISECONDS [THREADS] */
#include "host.h"

BURNER(hot)

static double each_ms;

static void *work(void *unused)
{
    hot(each_ms);
    return unused;
}

int main(int argc, char **argv)
{
    each_ms = strtod(argv[1], NULL);
    if (argc > 2)
        run_threads((int)strtol(argv[2], NULL, 10), work);
    else
        work(NULL);
    puts("done");
    return 0;
}
