#include "print.h"

#include "system.h"

#include <stdarg.h>

enum { LONGEST_LINE = 320 };

struct line {
    size_t length;
    char text[LONGEST_LINE + sizeof "\n"];
};

static char *put_digits(struct gmon_digits *digits, uint64_t value, unsigned base,
                        unsigned decimals)
{
    char *first = digits->text + sizeof digits->text;

    *--first = '\0';
    for (unsigned place = 0; value || place <= decimals; place++, value /= base) {
        if (place && place == decimals)
            *--first = '.';
        *--first = "0123456789abcdef"[value % base];
    }
    return first;
}

const char *gmon_decimal(struct gmon_digits *digits, uint64_t value, unsigned decimals)
{
    return put_digits(digits, value, 10, decimals);
}

const char *gmon_hexadecimal(struct gmon_digits *digits, uint32_t value)
{
    char *first = put_digits(digits, value, 16, 0);

    *--first = 'x';
    *--first = '0';
    return first;
}

static void put(struct line *line, char letter)
{
    if (line->length < LONGEST_LINE)
        line->text[line->length++] = letter;
}

static void put_aligned(struct line *line, const char *text, size_t width, bool is_left)
{
    size_t length = gmon_text_size(text) - 1;

    for (; !is_left && length < width; length++)
        put(line, ' ');
    while (*text)
        put(line, *text++);
    for (; length < width; length++)
        put(line, ' ');
}

void gmon_print(const char *format, ...)
{
    struct line line;
    va_list arguments;

    line.length = 0;
    va_start(arguments, format);
    for (; *format; format++) {
        size_t width = 0;
        if (*format != '%') {
            put(&line, *format);
            continue;
        }
        bool is_left = format[1] == '-';
        format += is_left;
        while (*++format != 's')
            width = width * 10 + (size_t)(*format - '0');
        put_aligned(&line, va_arg(arguments, const char *), width, is_left);
    }
    va_end(arguments);
    gmon_copy(line.text + line.length, "\n", sizeof "\n");
    gmon_system->settings.console(line.text);
}
