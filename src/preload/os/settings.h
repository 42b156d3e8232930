/* The GMON_ environment variables, read once.
 *
 * Callers: every folder.
 * Context: the functions run at start-up. After that `settings` never changes, and may be read
 *   anywhere.
 * Holding: nothing. */
#ifndef PRELOAD_SETTINGS_H
#define PRELOAD_SETTINGS_H

#include "os/system_calls.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { CLOCK_AUTO = 0 };

struct settings {
    uint32_t clock; /* a gmon_clock, or CLOCK_AUTO */
    uint32_t rate;
    uint32_t depth;
    uint32_t memory_mib;
    uint32_t timeline_mib;
    bool rate_was_set;
    bool starts_paused;
    bool verbose;
    char directory[PATH_MAX];
    char out_prefix[PATH_MAX];
};

extern struct settings settings;
extern uint64_t settings_period_ns;

/* Between two samples, in nanoseconds. */
static inline uint64_t settings_period(void)
{
    return settings_period_ns;
}

/* A bad value leaves the default, and is reported if `may_complain`. */
void settings_read(bool may_complain);

/* Like getenv, which some hosts replace, but an empty value is null. */
const char *settings_variable(const char *name);

#endif
