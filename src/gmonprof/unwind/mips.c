/* MIPS code, with the R5900's loads and stores of 128 bits. */
#include "unwind/flow.h"

enum { SP = 29, FP = 30, RA = 31 };

/* jal, jalr, or a branch that links. */
static bool is_call(guint32 word)
{
    return word >> 26 == 3 || (word & 0xfc00003f) == 9 || (word & 0xfc1c0000) == 0x04100000;
}

static bool follows_call(const struct binary *binary, guint32 link)
{
    return is_call(code_at(binary, link - 8, 4));
}

static bool decode_jump(struct flow *flow, guint32 word)
{
    guint32 slot = flow->state.address + 4;
    guint32 near = slot + 4 * extend_sign(word, 16);
    guint operation = word >> 26;
    bool is_on_floats = word >> 21 == 0x228;
    bool is_on_sign = operation == 1 && !(word & 0x1c0000);

    if (is_call(word)) {
        flow_pass(flow, CALLS, 0, false);
    } else if (operation == 2) {
        flow_pass(flow, JUMPS, (slot & 0xf0000000) | (word & 0x03ffffff) << 2, false);
    } else if ((word & 0xfc00003f) == 8) {
        flow_jump_to(flow, word >> 21 & 31);
    } else if ((operation & 0x2c) == 4 || is_on_floats || is_on_sign) {
        flow_pass(flow, JUMPS, near, word >> 16 != 0x1000 && word >> 16 != 0x0401);
        flow->step.skips_slot = is_on_floats || is_on_sign ? word >> 17 & 1 : operation >> 4;
    } else {
        return false;
    }
    flow->step.has_delay_slot = true;
    return true;
}

static void decode_special(struct flow *flow, guint32 word)
{
    guint function = word & 63, first = word >> 21 & 31, second = word >> 16 & 31;
    guint to = word >> 11 & 31;

    if (function == 0x21 || function == 0x2d || (function == 0x25 && !second))
        flow_add_register(flow, to, first, second, false);
    else if (function == 0x23 || function == 0x2f)
        flow_add_register(flow, to, first, second, true);
    else if (function < 8 || (function & 0x30) == 0x20)
        flow_forget(flow, to);
}

static void decode(struct flow *flow)
{
    guint32 word = code_at(flow->binary, flow->state.address, 4);
    guint operation = word >> 26, base = word >> 21 & 31, data = word >> 16 & 31;
    guint32 number = extend_sign(word, 16);
    guint32 low_half = flow->binary->big_endian && (operation & 0x37) == 0x37 ? 4 : 0;

    flow->step.size = 4;
    flow_set(flow, 0, 0);
    if (decode_jump(flow, word))
        return;
    if (!operation)
        decode_special(flow, word);
    else if (operation == 0x09 || operation == 0x19)
        flow_add(flow, data, base, number);
    else if (operation == 0x0f)
        flow_set(flow, data, word << 16);
    else if (operation == 0x0d && flow->state.registers[base].kind == VALUE_NUMBER)
        flow_set(flow, data, flow->state.registers[base].number | (word & 0xffff));
    else if (operation == 0x2b || operation == 0x3f || operation == 0x1f)
        flow_store(flow, data, base, number + low_half);
    else if (operation == 0x23 || operation == 0x37 || operation == 0x1e)
        flow_load(flow, data, base, number + low_half);
    else if (operation >> 3 == 1 || operation >> 3 == 4)
        flow_forget(flow, data);
}

const struct processor mips_processor = {EM_MIPS, SP,           {FP, NO_REGISTER, RA},
                                         decode,  follows_call, false};
