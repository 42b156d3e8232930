/* Builds strings where stdio is not allowed.
 *
 * Callers: every folder, and the QEMU plugin.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_TEXT_H
#define PRELOAD_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Joins a null-terminated list of strings. False if it had to be cut short. */
bool text_join(char *out, size_t size, const char *const *parts);
#define TEXT_JOIN(array, ...) text_join(array, sizeof(array), TEXTS(__VA_ARGS__))

struct digits {
    char text[24];
};

const char *text_number(struct digits *digits, uint64_t value, unsigned base);
#define DECIMAL(value) text_number(&(struct digits){{0}}, (uint64_t)(value), 10)
#define HEX(value) text_number(&(struct digits){{0}}, (uint64_t)(value), 16)

bool text_starts_with(const char *text, const char *prefix);

/* The value of the first NAME=VALUE with that name. Null if there is none, or it is empty. */
char *text_find_variable(char *const *environment, const char *name);

/* Describes a -errno. */
const char *text_error(long error);

#endif
