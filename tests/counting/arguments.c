/* A site's first call takes the slow path of the -pg hook. Its second takes the fast one, or if the
 * site shares a bucket with an earlier one, the search. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif

typedef double vector __attribute__((vector_size(VECTOR_BYTES)));

struct large {
    long words[8];
};

__attribute__((noinline)) long integers(long a, long b, long c, long d, long e, long f, long g,
                                        long h)
{
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h;
}

__attribute__((noinline)) vector vectors(vector a, vector b, vector c, vector d, vector e, vector f,
                                         vector g, vector h)
{
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h;
}

__attribute__((noinline)) double variadic(int count, ...)
{
    double sum = 0;
    va_list list;
    va_start(list, count);
    while (count--)
        sum = 2 * sum + va_arg(list, double);
    va_end(list);
    return sum;
}

__attribute__((noinline)) struct large in_memory(long seed)
{
    return (struct large){{seed, 1, 2, 3, 4, 5, 6, 2 * seed}};
}

static long digest;

__attribute__((noinline)) void mix(long a, long b, long c, long d, long e, long f, ...)
{
    va_list list;
    va_start(list, f);
    digest = (integers(a, b, c, d, e, f, digest, 0) + (long)va_arg(list, double)) % 9973;
    va_end(list);
}

#define FOUR_TIMES(code) code code code code
#define SIXTEEN_TIMES(code) FOUR_TIMES(FOUR_TIMES(code))

/* Has as many call sites as there are buckets, and they are not the only ones. */
__attribute__((noinline)) long crowd(long n)
{
    SIXTEEN_TIMES(SIXTEEN_TIMES(mix(n, 1, 2, 3, 4, 5, 6.0);))
    return digest;
}

int main(int argc, char **argv)
{
    for (long n = argc; n < argc + 2 && argv; n++) {
        vector v = {0};
        for (unsigned i = 0; i < sizeof v / sizeof v[0]; i++)
            v[i] = (double)(n + i);
        errno = 77;
        v = vectors(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7);
        printf("%d", errno);
        for (unsigned i = 0; i < sizeof v / sizeof v[0]; i++)
            printf(" %g", v[i]);
        printf(" %ld", integers(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7));
        printf(" %ld", crowd(n));
        printf(" %g %ld\n", variadic(3, 0.5 * (double)n, 1.5, 2.5), in_memory(n).words[7]);
    }
    return 0;
}
