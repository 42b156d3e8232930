/* Private copies of the string functions that the handler uses. A host or its sanitizer may replace
 * libc's with ones that are not safe there. The version script keeps these inside the library. */
#include "os/checked_memory.h"

#include "os/signal_safe.h"

/* Keeps the compiler from turning a loop into a call of the very function that holds it. */
#define KEEP_LOOP() __asm__ volatile("")

static void *copy_upwards(char *to, const char *from, size_t size)
{
    size_t at = 0;

    for (; size - at >= sizeof(any_word); at += sizeof(any_word)) {
        *(any_word *)(to + at) = *(const any_word *)(from + at);
        KEEP_LOOP();
    }
    for (; at < size; at++) {
        to[at] = from[at];
        KEEP_LOOP();
    }
    return to;
}

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    return copy_upwards(to, from, size);
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return copy_upwards(to, from, size);
    while (size--) {
        ((char *)to)[size] = ((const char *)from)[size];
        KEEP_LOOP();
    }
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    size_t at = 0;

    for (; size - at >= sizeof(any_word); at += sizeof(any_word)) {
        *(any_word *)((char *)to + at) = UINTPTR_MAX / UINT8_MAX * (uint8_t)byte;
        KEEP_LOOP();
    }
    for (; at < size; at++) {
        ((char *)to)[at] = (char)byte;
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
    for (; *first && *first == *second; second++)
        first++;
    return (unsigned char)*first - (unsigned char)*second;
}
