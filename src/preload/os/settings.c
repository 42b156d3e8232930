#include "os/settings.h"

#include "conventions.h"
#include "os/message.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    DEFAULT_RATE = 250,
    DEFAULT_DEPTH = 256,
    DEFAULT_MEMORY_MIB = 64,
    DEFAULT_TIMELINE_MIB = 16,
    WORD_SIZE = 64
};

/* Threads that start before us need the depth. */
struct settings settings = {.depth = DEFAULT_DEPTH};
SAMPLE_DATA uint64_t settings_period_ns;

static bool complains;

const char *settings_variable(const char *name)
{
    return text_find_variable(environ, name);
}

static void trim_end(char *text, const char *unwanted)
{
    for (size_t length = strlen(text); length && strchr(unwanted, text[length - 1]); length--)
        text[length - 1] = '\0';
}

static bool read_word(const char *name, char word[WORD_SIZE])
{
    static const char blanks[] = " \t\r\n";
    const char *value = settings_variable(name) ?: "";

    text_join(word, WORD_SIZE, TEXTS(value + strspn(value, blanks)));
    trim_end(word, blanks);
    return word[0];
}

static bool read_number(const char *name, uint32_t least, uint32_t most, uint32_t *number)
{
    char word[WORD_SIZE];
    char *end = NULL;

    if (!read_word(name, word))
        return false;
    long value = strtol(word, &end, 10);
    if (!*end && value >= (long)least && value <= (long)most) {
        *number = (uint32_t)value;
        return true;
    }
    if (complains)
        SAY(name, "=", word, " is not a whole number from ", DECIMAL(least), " to ", DECIMAL(most),
            "; using ", DECIMAL(*number));
    return false;
}

/* The index of the value among `choices`, of which the first is the default. */
static uint32_t read_choice(const char *name, const char *const *choices, const char *summary)
{
    char word[WORD_SIZE];

    if (!read_word(name, word))
        return 0;
    for (uint32_t i = 0; choices[i]; i++)
        if (!strcasecmp(word, choices[i]))
            return i;
    if (complains)
        SAY(name, "=", word, " is not ", summary, "; using ", choices[0]);
    return 0;
}

static void read_path(const char *name, char path[PATH_MAX])
{
    if (!text_join(path, PATH_MAX, TEXTS(settings_variable(name) ?: ""))) {
        path[0] = '\0';
        if (complains)
            SAY(name, " is longer than a path can be; ignoring it");
    }
    trim_end(path, "\r\n");
}

void settings_read(bool may_complain)
{
    complains = may_complain;
    settings.rate = DEFAULT_RATE;
    settings.memory_mib = DEFAULT_MEMORY_MIB;
    settings.timeline_mib = DEFAULT_TIMELINE_MIB;
    settings.rate_was_set = read_number("GMON_HZ", 1, GMON_HIGHEST_RATE, &settings.rate);
    settings_period_ns = NS_PER_SECOND / settings.rate;
    read_number("GMON_DEPTH", 1, GMON_GREATEST_DEPTH, &settings.depth);
    read_number("GMON_MEMORY", 1, GMON_MOST_MEMORY_MIB, &settings.memory_mib);
    read_number("GMON_TIMELINE", 0, GMON_MOST_TIMELINE_MIB, &settings.timeline_mib);
    settings.clock = read_choice("GMON_CLOCK", TEXTS(GMON_CLOCK_NAMES), GMON_CLOCK_SUMMARY);
    settings.starts_paused =
        read_choice("GMON_START", TEXTS("running", "paused"), "running or paused");
    settings.verbose =
        read_choice("GMON_VERBOSE", TEXTS("0", "1", "no", "yes", "false", "true", "off", "on"),
                    "0 or 1") %
        2;
    read_path("GMON_DIR", settings.directory);
    read_path("GMON_OUT_PREFIX", settings.out_prefix);
}
