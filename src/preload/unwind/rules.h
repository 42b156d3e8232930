/* How to step from one code address: learned once, from a table or from the code, then cached
 * for all threads.
 *
 * Callers: walk.c and guesses.c.
 * Context: our signal handler.
 * Holding: nothing: an entry that two writers tear matches no address. */
#ifndef PRELOAD_RULES_H
#define PRELOAD_RULES_H

#include "unwind/instruction.h"
#include "unwind/modules.h"

enum rule_kind {
    RULE_UNKNOWN, /* libunwind was busy; not cached */
    RULE_FROM_SP, /* the caller's stack pointer is ours plus an offset */
    RULE_FROM_FP, /* or our frame pointer plus an offset */
    RULE_OUTERMOST,
    RULE_SIGNAL,    /* the caller's registers are in a context on the stack */
    RULE_COMPLEX,   /* takes a real step each time */
    RULE_NO_RETURN, /* there is no table, and no way through the code returns */
    RULE_NO_CLUE,   /* there is no table, and the code could not be followed */
};

enum rule_origin {
    ORIGIN_TABLE,
    ORIGIN_CODE,
    ORIGIN_JUMP, /* right only if a computed jump in the code is a tail call */
};

/* Offsets are in words. The saved registers' are from the caller's stack pointer, and 0 means that
 * the value is still in its register. */
struct rule {
    union {
        struct {
            uint64_t kind : 3;
            uint64_t origin : 2;
            uint64_t is_planted : 1; /* a return address that follows no call, as under a fiber's
                                        entry */
            uint64_t may_be_planted : 1; /* nobody has looked yet */
            uint64_t is_stub : 1;
            int64_t return_offset : 17;
            int64_t fp_offset : 17;
            int64_t frame_offset : 22;
        };
        uint64_t bits;
    };
};

/* For a caller, `address` is the return address minus one. RULE_UNKNOWN if not cached. */
struct rule rules_find(const struct module *module, uintptr_t address, bool is_caller);

struct rule rules_learn(const struct module *module, struct memory *memory, uintptr_t address,
                        bool is_caller);

/* Settles `may_be_planted`. */
struct rule rules_look_for_call(const struct module *module, struct memory *memory,
                                uintptr_t address, struct rule rule);

/* Finds or learns one for code in no module. `was_slow` is set unless it was cached. */
struct rule rules_for_generated(struct memory *memory, uintptr_t address, bool is_caller,
                                bool *was_slow);

/* What `address` returns from. CALL_NONE too if it cannot be read. */
enum call_kind rules_call_before(struct memory *memory, uintptr_t address);

#endif
