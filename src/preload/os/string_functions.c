/* Private copies of the string functions that the handler uses. A host or its sanitizer may replace
 * libc's with ones that are not safe there. The version script keeps these inside the library. */
#include <string.h>

#include "os/signal_safe.h"

/* Keeps the compiler from turning a loop into a call of the very function that holds it. */
#define KEEP_LOOP() __asm__ volatile("")

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = ((const char *)from)[i];
        KEEP_LOOP();
    }
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = (char)byte;
        KEEP_LOOP();
    }
    return to;
}

int memcmp(const void *first, const void *second, size_t size)
{
    int order = 0;

    for (size_t i = 0; i < size && !order; i++)
        order = ((const unsigned char *)first)[i] - ((const unsigned char *)second)[i];
    return order;
}

size_t strlen(const char *text)
{
    size_t length = 0;

    for (; text[length]; length++)
        KEEP_LOOP();
    return length;
}

int strcmp(const char *first, const char *second)
{
    return memcmp(first, second, strlen(first) + 1);
}
