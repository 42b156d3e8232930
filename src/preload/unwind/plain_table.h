/* Reads the rule for an address straight from .eh_frame, where that says no more than compilers
 * usually do. libunwind takes thirty times as many instructions, and a large program meets a new
 * address in nearly every sample.
 *
 * Callers: rules.c, which asks libunwind when this has no answer.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_PLAIN_TABLE_H
#define PRELOAD_PLAIN_TABLE_H

#include "os/arch.h"
#include "unwind/modules.h"

struct plain_answer {
    enum { PLAIN_NO_ANSWER, PLAIN_CALLER, PLAIN_OUTERMOST } kind;
    struct registers caller; /* in terms of markers.h */
    uintptr_t function_end;
};

struct plain_answer plain_table_read(struct memory *memory, const struct module *module,
                                     uintptr_t address);

#endif
