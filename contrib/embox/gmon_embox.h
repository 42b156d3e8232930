/* What the module's glue, which needs Embox's headers, calls in the library, which does not.
 * Applications include gmonprof.h instead. */
#ifndef GMON_EMBOX_H
#define GMON_EMBOX_H

#include "gmonport.h"

struct gmon_embox {
    /* `console` is required: the command prints through it too. */
    struct gmon_settings settings;

    /* A spare timer with the SP804's registers, which counts at `settings.timer_hz`. */
    uintptr_t sample_timer;
    uintptr_t clock_timer; /* unused */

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
bool gmon_embox_serve(const struct gmon_registers *at);

/* The same, but no whole stack is taken. */
bool gmon_embox_interrupt(uint32_t pc, uint32_t link);

/* One of Embox's own trace points or blocks has been reached. */
struct gmon_embox_trace {
    enum { GMON_EMBOX_POINT, GMON_EMBOX_ENTER, GMON_EMBOX_LEAVE } event;
    const void *record; /* Embox's */
    const char *name;
    const char *file;
    uint32_t line;
    uintptr_t sp; /* of the code that has it */
};

void gmon_embox_trace(const struct gmon_embox_trace *trace);

/* For Embox's arrays of function hooks. */
void gmon_embox_enter(void *function, void *call_site);
void gmon_embox_exit(void *function, void *call_site);

/* The shell command. Returns 0 or a negative errno. */
int gmon_embox_command(int argc, char **argv);

#endif
