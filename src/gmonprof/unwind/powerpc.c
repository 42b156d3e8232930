/* 32-bit PowerPC code. */
#include "unwind/flow.h"

enum { SP = 1, FP = 31, LR = OWN_LINK_REGISTER };
enum { CONDITIONAL_BRANCH = 16, BRANCH = 18, BY_REGISTER = 19 };

static bool is_jump(guint32 word)
{
    guint operation = word >> 26;

    return operation == BRANCH || operation == CONDITIONAL_BRANCH ||
           (operation == BY_REGISTER && (word & 0x3fe) == 0x20);
}

static bool follows_call(const struct binary *binary, guint32 link)
{
    guint32 word = code_at(binary, link - 4, 4);

    return is_jump(word) && word & 1;
}

static void decode_jump(struct flow *flow, guint32 word)
{
    guint operation = word >> 26;
    guint32 target = (word & 2 ? 0 : flow->state.address) +
                     extend_sign(word & ~3U, operation == BRANCH ? 26 : 16);
    bool is_conditional = operation != BRANCH && (word >> 21 & 0x14) != 0x14;

    if (word & 1)
        flow_pass(flow, CALLS, operation == BY_REGISTER ? 0 : target, false);
    else if (operation == BY_REGISTER)
        flow_pass(flow, word & 0x400 ? JUMPS_BY_TABLE : LEAVES, 0, is_conditional);
    else
        flow_pass(flow, JUMPS, target, is_conditional);
}

static void decode_extended(struct flow *flow, guint32 word)
{
    guint data = word >> 21 & 31, base = word >> 16 & 31, other = word >> 11 & 31;
    guint function = word >> 1 & 0x3ff;

    if ((word & 0x1ffffe) == 0x0802a6)
        flow_add(flow, data, LR, 0);
    else if ((word & 0x1ffffe) == 0x0803a6)
        flow_add(flow, LR, data, 0);
    else if (function == 444 && data == other)
        flow_add(flow, base, data, 0);
    else if (function == 183) /* stwux */
        flow_add_register(flow, base, base, other, false);
    else if (function == 104 || function == 40 || function == 266) /* neg, subf and add */
        flow_forget(flow, data);
}

static void decode(struct flow *flow)
{
    guint32 word = code_at(flow->binary, flow->state.address, 4);
    guint operation = word >> 26, data = word >> 21 & 31, base = word >> 16 & 31;
    guint32 number = operation == 15 ? word << 16 : extend_sign(word, 16);
    struct value source = flow->state.registers[data];

    flow->step.size = 4;
    if (is_jump(word))
        decode_jump(flow, word);
    else if (operation == 31)
        decode_extended(flow, word);
    else if ((operation == 14 || operation == 15) && base)
        flow_add(flow, data, base, number);
    else if (operation == 14 || operation == 15)
        flow_set(flow, data, number);
    else if (operation == 24 && source.kind == VALUE_NUMBER)
        flow_set(flow, base, source.number | (word & 0xffff));
    else if (operation == 36)
        flow_store(flow, data, base, number);
    else if (operation == 37)
        flow_add(flow, base, base, number);
    else if (operation == 47) /* stmw */
        flow_store(flow, FP, base, number + 4 * (FP - data));
    else if (operation == 32 || operation == 46)
        flow_load(flow, operation == 46 ? FP : data, base,
                  number + (operation == 46 ? 4 * (FP - data) : 0));
    else if (operation == 21) /* rlwinm */
        flow_forget(flow, base);
}

const struct processor powerpc_processor = {EM_PPC, SP,           {FP, NO_REGISTER, LR},
                                            decode, follows_call, false};
