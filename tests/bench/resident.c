/* Usage: resident MILLISECONDS. Sorts and formats for that long, then prints its resident KiB. */
#include "host.h"

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

int main(int argc, char **argv)
{
    static char words[500][16];
    char line[256];

    FOR_CPU_MS (strtod(argv[argc - 1], NULL)) {
        for (int i = 0; i < 500; i++)
            snprintf(words[i], sizeof words[i], "%g", i * 7919 % 503 / 7.0);
        qsort(words, 500, sizeof words[0], compare);
    }
    FILE *memory = fopen("/proc/self/smaps_rollup", "r");
    while (memory && fgets(line, sizeof line, memory))
        if (!strncmp(line, "Rss:", 4))
            printf("%ld\n", strtol(line + 4, NULL, 10));
    return !memory || fclose(memory);
}
