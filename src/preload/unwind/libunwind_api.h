/* The part of libunwind that we call, loaded at run time. It may be any version from 1.3 to 1.8,
 * whichever header we were built with, so the structures that differ have types here.
 *
 * Callers: libunwind_start.c loads it, and stepper.c calls it.
 * Context: it is loaded at start-up, and `libunwind` never changes after that.
 * Holding: the sole right to call it, since its locks do nothing. */
#ifndef PRELOAD_LIBUNWIND_API_H
#define PRELOAD_LIBUNWIND_API_H

#include <libunwind.h>
#include <stdbool.h>

/* libunwind copies as many accessors as it knows of: 8 up to 1.6, and 11 in 1.8. */
union libunwind_accessors {
    void *room[32];
    unw_accessors_t known;
};

/* aarch64's was largest in 1.3. */
union libunwind_cursor {
    unw_word_t room[512];
    unw_cursor_t known;
};

/* unw_dyn_info_t. From 1.6 to 1.8, one more word comes before the description of the table. */
struct libunwind_table {
    void *links[2];
    unw_word_t start_ip;
    unw_word_t end_ip;
    unw_word_t global_pointer;
    int32_t format;
    int32_t padding;
    union {
        unw_dyn_remote_table_info_t plain;
        struct {
            unw_word_t load_offset;
            unw_dyn_remote_table_info_t shifted;
        };
    };
};

struct libunwind {
    unw_addr_space_t space;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    /* Exported for libunwind-ptrace, but in no header. */
    int (*search_table)(unw_addr_space_t, unw_word_t, struct libunwind_table *, unw_proc_info_t *,
                        int, void *);
};

/* Its space is null unless it is loaded. */
extern struct libunwind libunwind;

/* Returns 0 or -errno. */
long libunwind_load(union libunwind_accessors *accessors);

#endif
