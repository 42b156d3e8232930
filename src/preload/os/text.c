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

bool text_starts_with(const char *text, const char *prefix)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return !*prefix;
}

char *text_find_variable(char *const *environment, const char *name)
{
    size_t length = strlen(name);

    for (char *const *entry = environment; entry && *entry; entry++)
        if (text_starts_with(*entry, name) && (*entry)[length] == '=')
            return (*entry)[length + 1] ? *entry + length + 1 : NULL;
    return NULL;
}

const char *text_error(long error)
{
#if __GLIBC_PREREQ(2, 32)
    return strerrordesc_np((int)-error) ?: "unknown error";
#else
    extern const char *const _sys_errlist[];
    extern const int _sys_nerr;

    return (error < 0 && -error < _sys_nerr ? _sys_errlist[-error] : NULL) ?: "unknown error";
#endif
}
