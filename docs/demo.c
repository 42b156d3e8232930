/* What `./bootstrap run` profiles when it is given no command. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 3000000 };

static int compare(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

__attribute__((noinline)) static int collatz_steps(long number)
{
    int steps = 0;
    for (; number != 1; steps++)
        number = number % 2 ? 3 * number + 1 : number / 2;
    return steps;
}

int main(void)
{
    static int steps[COUNT];

    for (int i = 0; i < COUNT; i++)
        steps[i] = collatz_steps(i + 1);
    qsort(steps, COUNT, sizeof steps[0], compare);
    printf("median %d steps, longest %d\n\n", steps[COUNT / 2], steps[COUNT - 1]);
    return 0;
}
