#include "words.h"

#include <stddef.h>

const char *gmon_word_after(const char *word, const char *prefix)
{
    for (; *prefix; prefix++, word++)
        if ((*word >= 'A' && *word <= 'Z' ? *word - 'A' + 'a' : *word) != *prefix)
            return NULL;
    return word;
}

bool gmon_word_is(const char *word, const char *keyword)
{
    const char *rest = gmon_word_after(word, keyword);

    return rest && !*rest;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool gmon_word_to_rate(const char *word, uint32_t *rate)
{
    uint64_t thousandths = 0;

    if (!is_digit(*word))
        return false;
    for (; is_digit(*word); word++)
        if (thousandths / 1000 <= UINT32_MAX)
            thousandths = thousandths * 10 + 1000U * (unsigned)(*word - '0');
    if (*word == '.')
        for (unsigned worth = 100; is_digit(*++word) && worth; worth /= 10)
            thousandths += worth * (unsigned)(*word - '0');

    bool is_kilo = gmon_word_after(word, "k");
    uint64_t hertz = is_kilo ? thousandths : thousandths / 1000;
    word += is_kilo;
    *rate = hertz < UINT32_MAX ? (uint32_t)hertz : UINT32_MAX;
    return (is_kilo || thousandths % 1000 == 0) && (!*word || gmon_word_is(word, "hz"));
}
