/* Prints the most frequent word of its input. docs/tutorial.md makes it faster. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 16 };

struct entry {
    struct entry *next;
    long count;
    char word[];
};

static struct entry *buckets[BUCKETS];

static unsigned hash(const char *word)
{
    unsigned sum = 0;
    for (; *word; word++)
        sum += (unsigned char)*word;
    return sum % BUCKETS;
}

static struct entry *find(const char *word)
{
    struct entry **link = &buckets[hash(word)];
    while (*link && strcmp((*link)->word, word) != 0)
        link = &(*link)->next;
    if (!*link) {
        size_t size = strlen(word) + 1;
        *link = calloc(1, sizeof **link + size);
        if (!*link)
            abort();
        memcpy((*link)->word, word, size);
    }
    return *link;
}

static void lower(char *word)
{
    for (; *word; word++)
        *word = (char)tolower((unsigned char)*word);
}

int main(void)
{
    const struct entry *best = NULL;

    for (char word[64]; scanf("%63s", word) == 1;) {
        lower(word);
        struct entry *entry = find(word);
        entry->count++;
        if (!best || entry->count > best->count)
            best = entry;
    }
    if (best)
        printf("%s %ld\n", best->word, best->count);
    return 0;
}
