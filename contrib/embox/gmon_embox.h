/* What the module's glue, which needs Embox's headers, calls in the library, which does not.
 * Applications include gmonprof.h instead. */
#ifndef GMON_EMBOX_H
#define GMON_EMBOX_H

#include "gmonport.h"

struct gmon_embox {
    /* `console` is required: the command prints through it too. */
    struct gmon_settings settings;

    /* Two spare timers with the SP804's registers. Both count at `settings.timer_hz`. */
    uintptr_t sample_timer;
    uintptr_t clock_timer;

    /* Why `settings.files` failed, or null. It forgets the error. */
    const char *(*take_file_error)(void);

    /* Null if the address has no name. */
    const char *(*function_name)(void *function);
};

/* Calls gmon_setup, and returns what that does. `system` must last, and its settings fill in what
 * any later gmon_setup leaves zero. */
int gmon_embox_attach(const struct gmon_embox *system);

/* For every interrupt, with the registers that it found. True if the sample timer was due, and has
 * now been served. */
bool gmon_embox_interrupt(uint32_t pc, uint32_t link);

/* For Embox's arrays of function hooks. */
void gmon_embox_enter(void *function, void *call_site);
void gmon_embox_exit(void *function, void *call_site);

/* The shell command. Returns 0 or a negative errno. */
int gmon_embox_command(int argc, char **argv);

#endif
