/* What one instruction does to the registers that lead to a caller. A file for each processor.
 *
 * Callers: code_paths.c follows them; rules.c and guesses.c ask about calls.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_INSTRUCTION_H
#define PRELOAD_INSTRUCTION_H

#include "os/arch.h"
#include "unwind/markers.h"

/* A value that has nothing to do with any marker. */
#define UNKNOWN_VALUE ((uintptr_t)0)

enum flow {
    FLOW_ON,
    FLOW_CALL,
    FLOW_BRANCH, /* on, or to the target */
    FLOW_JUMP,
    FLOW_RETURN,    /* or a tail call to another module. The target is the return address. */
    FLOW_JUMP_AWAY, /* to a computed place. It is followed as if it were a tail call. */
    FLOW_TRAP,
    FLOW_LOST,
};

struct saved_word {
    uintptr_t address;
    uintptr_t value;
};

/* One way through code, with markers in its registers. */
struct code_path {
    struct registers registers;
    struct saved_word saved[2]; /* the frame pointer, and a return address */
};

/* Moves past the instruction at the path's pc, of which ARCH_CODE_REACH bytes are readable. */
enum flow instruction_follow(struct code_path *path, uintptr_t *target);

enum call_kind { CALL_NONE, CALL_DIRECT, CALL_INDIRECT };

/* Of the instruction that ends at `code`, before which ARCH_CODE_REACH bytes are readable. */
enum call_kind instruction_call_before(const uint8_t *code);

/* The start of a frame that has the caller's frame pointer and the return address at its top, as
 * runtimes make them. */
struct prologue {
    bool is_found;
    uint32_t frame_size; /* 0 if it sets a frame pointer */
};

/* ARCH_CODE_REACH bytes are readable. */
struct prologue instruction_prologue_at(const uint8_t *code);

static inline uintptr_t code_path_load(struct code_path *path, uintptr_t address)
{
    uintptr_t value = UNKNOWN_VALUE;

    for (struct saved_word *saved = path->saved; saved < path->saved + 2; saved++)
        if (address && saved->address == address) {
            saved->address = 0;
            return saved->value;
        }
    load_near_marker(address, &value);
    return value;
}

/* The first save is the one that keeps the caller's value. */
static inline void code_path_save(struct saved_word *saved, uintptr_t address, uintptr_t value)
{
    if (!saved->address)
        *saved = (struct saved_word){address, value};
}

#endif
