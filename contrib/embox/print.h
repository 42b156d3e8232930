/* The command's output, with no C library. */
#ifndef GMON_PRINT_H
#define GMON_PRINT_H

#include <stdint.h>

struct gmon_digits {
    char text[sizeof "18446744073709551.615"];
};

/* Both return a place in `digits`. The last `decimals` digits of `value` go after a point. */
const char *gmon_decimal(struct gmon_digits *digits, uint64_t value, unsigned decimals);
const char *gmon_hexadecimal(struct gmon_digits *digits, uint32_t value);

/* Good until the end of the enclosing block. */
#define GMON_DECIMAL(value, decimals) gmon_decimal(&(struct gmon_digits){""}, value, decimals)

/* Prints a line. It knows only %s, with an optional minus sign and width. */
__attribute__((format(printf, 1, 2))) void gmon_print(const char *format, ...);

#endif
