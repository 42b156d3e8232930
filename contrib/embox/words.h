/* Reads the command's arguments. */
#ifndef GMON_WORDS_H
#define GMON_WORDS_H

#include <stdbool.h>
#include <stdint.h>

/* What follows `prefix` in `word`, or null. The word may be in either case, the prefix is lower. */
const char *gmon_word_after(const char *word, const char *prefix);
bool gmon_word_is(const char *word, const char *keyword);

/* 500, 500Hz, 2k or 2.5kHz. False if it is not a whole number of hertz. One that is too large comes
 * out as UINT32_MAX. */
bool gmon_word_to_rate(const char *word, uint32_t *rate);

#endif
