/* gmon start [-r RATE] */
#include "command.h"
#include "conventions.h"

/* Takes -r 500, -r500, --rate 500, --rate=500 or a bare 500. Null, once it has said why, if the
 * words are none of those. */
static const char *find_rate(int count, char **words)
{
    const char *value = gmon_word_after(words[0], "--rate");
    int used = 1;

    value = value ? value : gmon_word_after(words[0], "-r");
    if (!value && words[0][0] == '-') {
        gmon_print("gmon: unknown option '%s'; usage: gmon start [-r RATE]", words[0]);
        return NULL;
    }
    if (value && !*value && count == 1) {
        gmon_print("gmon: %s needs a rate, such as 500 or 2kHz", words[0]);
        return NULL;
    }
    value = !value ? words[0] : *value ? value + (*value == '=') : words[used++];
    if (used < count) {
        gmon_print("gmon: unexpected '%s'; usage: gmon start [-r RATE]", words[used]);
        return NULL;
    }
    return value;
}

static bool read_rate(int count, char **words, uint32_t *rate)
{
    const char *word = find_rate(count, words);

    if (!word)
        return false;
    if (!gmon_word_to_rate(word, rate) || !*rate || *rate > GMON_HIGHEST_RATE) {
        gmon_print("gmon: the rate '%s' is not a whole number of hertz from 1 to %s", word,
                   GMON_DECIMAL(GMON_HIGHEST_RATE, 0));
        return false;
    }
    return true;
}

/* A `rate` of 0 is the module's. */
static int set_up(const struct gmon_settings *base, uint32_t rate)
{
    struct gmon_settings settings;

    gmon_copy(&settings, base, sizeof settings);
    settings.rate = rate;

    int error = gmon_setup(&settings);
    if (error == -GMON_ENOMEM)
        gmon_print("gmon: a buffer_size of %s is too small for what it must hold",
                   GMON_DECIMAL(settings.buffer_size, 0));
    else if (error)
        gmon_print("gmon: a timer of %s Hz cannot give %s samples a second",
                   GMON_DECIMAL(gmon_profiler.settings.timer_hz, 0),
                   GMON_DECIMAL(gmon_profiler.settings.rate, 0));
    return error;
}

/* A profile has one rate, and setting up again forgets it. */
static int change_rate(uint32_t rate)
{
    struct gmon_settings before;

    if (gmon_profiler.mode == GMON_RUNNING || gmon_profiler.samples_used ||
        gmon_profiler.calls_used) {
        gmon_print("gmon: this profile is at %s Hz; 'gmon stop' and 'gmon reset' to change that",
                   GMON_DECIMAL(gmon_profiler.settings.rate, 0));
        return -GMON_EBUSY;
    }
    gmon_copy(&before, &gmon_profiler.settings, sizeof before);
    gmon_shutdown();

    int error = set_up(&before, rate);
    if (error)
        gmon_setup(&before);
    return error;
}

int gmon_command_start(int count, char **words)
{
    uint32_t rate = 0;
    int error = 0;

    if (count && !read_rate(count, words, &rate))
        return -GMON_EINVAL;
    if (gmon_profiler.mode == GMON_OFF)
        error = set_up(&gmon_system->settings, rate);
    else if (rate && rate != gmon_profiler.settings.rate)
        error = change_rate(rate);
    if (!error)
        gmon_linked_set_paused(false);
    return error;
}
