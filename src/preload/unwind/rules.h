/* How to step from one code address: learned from libunwind once, then cached for all threads.
 *
 * Callers: walk.c.
 * Context: our signal handler.
 * Holding: nothing: an entry that two writers tear matches no address. */
#ifndef PRELOAD_RULES_H
#define PRELOAD_RULES_H

#include "unwind/modules.h"

enum rule_kind {
    RULE_UNKNOWN, /* libunwind was busy; not cached */
    RULE_FROM_SP, /* the caller's stack pointer is ours plus an offset */
    RULE_FROM_FP, /* or our frame pointer plus an offset */
    RULE_OUTERMOST,
    RULE_SIGNAL, /* the caller's registers are in a context on the stack */
    RULE_NO_TABLE,
    RULE_COMPLEX, /* takes a real step each time */
};

/* Offsets are in words. The saved registers' are from the caller's stack pointer, and 0 means that
 * the value is still in its register. */
struct rule {
    uint64_t kind : 3;
    uint64_t is_stub : 1;
    int64_t frame_offset : 24;
    int64_t return_offset : 18;
    int64_t fp_offset : 18;
};

/* For a caller, `address` is the return address minus one. RULE_UNKNOWN if not cached. */
struct rule rules_find(const struct module *module, uintptr_t address);

/* `module` may be null, and then nothing is cached. */
struct rule rules_learn(const struct module *module, struct memory *memory, uintptr_t address,
                        bool is_caller);

#endif
