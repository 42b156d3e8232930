/* The part of libunwind that we call, loaded at run time.
 *
 * Callers: lifecycle/ loads it, and stepper.c calls it.
 * Context: it is loaded at start-up, and `libunwind` never changes after that.
 * Holding: nothing. */
#ifndef PRELOAD_LIBUNWIND_API_H
#define PRELOAD_LIBUNWIND_API_H

#include <libunwind.h>

struct libunwind {
    unw_addr_space_t space;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    /* Exported for libunwind-ptrace, but in no header. */
    int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                        void *);
};

/* Its space is null until it is loaded. */
extern struct libunwind libunwind;

/* Says why if it fails. */
void libunwind_load(unw_accessors_t *accessors);

#endif
