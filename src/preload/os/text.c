#include "os/text.h"

#include <string.h>

#include "os/signal_safe.h"

bool text_join(char *out, size_t size, const char *const *parts)
{
    const char *last = out + size - 1;
    bool fits = true;

    for (; *parts && fits; parts++)
        for (const char *next = *parts; *next && (fits = out < last); next++)
            *out++ = *next;
    *out = '\0';
    return fits;
}

const char *text_number(struct digits *digits, uint64_t value, unsigned base)
{
    char *first = &digits->text[sizeof digits->text - 1];

    do
        *--first = "0123456789abcdef"[value % base];
    while (value /= base);
    return first;
}

const char *text_error(long error)
{
    return strerrordesc_np((int)-error) ?: "unknown error";
}
