/* How to get from a frame of a 32-bit port's stack to its caller's. */
#ifndef GMONPROF_RULE_H
#define GMONPROF_RULE_H

#include "symbols/binary.h"

enum { FRAME_POINTERS = 2, RETURN_ADDRESS = FRAME_POINTERS, SAVED_VALUES };

/* The frame's end is the caller's stack pointer. */
enum frame_base { BASE_UNKNOWN, BASE_SP, BASE_FRAME_POINTER /* plus its index */ };
enum whereabouts { IN_ITS_REGISTER, ON_THE_STACK, NOWHERE };

struct frame_rule {
    gint32 size;                  /* from the base to the frame's end */
    gint32 offsets[SAVED_VALUES]; /* from the end */
    guint8 base;
    guint8 places[SAVED_VALUES];
};

/* Registers go by their numbers in DWARF, but for the link register where that has none below 32.
 */
enum { OWN_LINK_REGISTER = 32, NO_REGISTER, REGISTERS };

struct flow;

struct processor {
    guint16 machine;
    guint8 sp;
    guint8 saved[SAVED_VALUES]; /* the frame pointers, and the link register */

    /* Tells `flow` what the instruction at its address does. */
    void (*decode)(struct flow *flow);

    bool (*follows_call)(const struct binary *binary, guint32 return_address);
    bool has_data_in_code;
};

extern const struct processor arm_processor, mips_processor, powerpc_processor, sh_processor;

/* Zeros, which are no call on any of these machines, if the file has no such code. */
guint32 code_at(const struct binary *binary, guint32 address, unsigned size);

static inline guint32 extend_sign(guint32 value, unsigned bits)
{
    guint32 sign = 1U << (bits - 1);

    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

#endif
