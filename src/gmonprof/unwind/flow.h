/* Finds a function's rules from its code alone, by following each path from its entry. Only what
 * makes and unmakes a frame is decoded. */
#ifndef GMONPROF_FLOW_H
#define GMONPROF_FLOW_H

#include "unwind/rule.h"

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_NUMBER,
    VALUE_IN_FRAME,
    VALUE_AT_ENTRY /* plus its index */
};

struct value {
    guint32 kind;
    guint32 number; /* in the frame, from its end */
};

struct flow_state {
    guint32 address;
    struct value registers[REGISTERS];
    gint32 offsets[SAVED_VALUES];
    bool is_saved[SAVED_VALUES];
};

enum passage { GOES_ON, JUMPS, CALLS, JUMPS_BY_TABLE, LEAVES };

struct flow {
    struct binary *binary;
    const struct processor *processor;
    bool is_thumb;
    guint conditional_left; /* instructions in an IT block */
    struct flow_state state;

    /* The decoder sets these. */
    struct step {
        guint32 size;
        enum passage passage;
        guint32 target; /* 0 if it is unknown */
        bool is_conditional;
        bool has_delay_slot;
        bool skips_slot; /* unless it jumps */
    } step;
};

/* For the decoders. */
void flow_set(struct flow *flow, guint to, guint32 number);
void flow_forget(struct flow *flow, guint to);
void flow_add(struct flow *flow, guint to, guint from, guint32 number);
void flow_add_register(struct flow *flow, guint to, guint from, guint other, bool subtracts);
void flow_store(struct flow *flow, guint from, guint base, guint32 offset);
void flow_load(struct flow *flow, guint to, guint base, guint32 offset);
void flow_pass(struct flow *flow, enum passage passage, guint32 target, bool is_conditional);

/* Through a register, which is a return if that has the return address. */
void flow_jump_to(struct flow *flow, guint through);

/* A rule for every two bytes of the function. To g_free. */
struct frame_rule *flow_find_rules(struct binary *binary, const struct processor *processor,
                                   const struct range *function, bool is_thumb);

#endif
