/* ARM, Thumb and Thumb-2 code. */
#include "unwind/arm.h"

#include "unwind/flow.h"

enum { SP = 13, LR = 14, PC = 15, ALWAYS = 14 };

bool arm_is_thumb_call(guint32 first, guint32 second)
{
    return (first & 0xf800) == 0xf000 && (second & 0xc000) == 0xc000;
}

static bool is_arm_call(guint32 word)
{
    return (word & 0x0f000000) == 0x0b000000 || word >> 25 == 0x7d;
}

static guint32 long_branch_offset(guint32 first, guint32 second)
{
    guint32 sign = first >> 10 & 1;

    return 2 * extend_sign(sign << 23 | (~(second >> 13 ^ sign) & 1) << 22 |
                               (~(second >> 11 ^ sign) & 1) << 21 | (first & 0x3ff) << 11 |
                               (second & 0x7ff),
                           24);
}

guint32 arm_call_target(const struct binary *binary, guint32 link)
{
    guint32 next = link & ~1U;
    guint32 word = code_at(binary, next - 4, 4);
    guint32 first = code_at(binary, next - 4, 2);
    guint32 second = code_at(binary, next - 2, 2);

    if (next == link)
        return !is_arm_call(word) ? 0
                                  : next + 4 + 4 * extend_sign(word, 24) +
                                        (word >> 28 == 0xf ? word >> 23 & 2 : 0);
    if (!arm_is_thumb_call(first, second))
        return 0;
    return (next + long_branch_offset(first, second)) & (second & 0x1000 ? ~0U : ~3U);
}

static bool follows_call(const struct binary *binary, guint32 link)
{
    if (link & 1)
        return arm_call_target(binary, link) || (code_at(binary, link - 3, 2) & 0xff87) == 0x4780;
    return !(link & 2) && (is_arm_call(code_at(binary, link - 4, 4)) ||
                           (code_at(binary, link - 4, 4) & 0x0ffffff0) == 0x012fff30 ||
                           (code_at(binary, link - 8, 4) & 0x0fffffff) == 0x01a0e00f);
}

static void push(struct flow *flow, guint32 list)
{
    for (guint number = 16; number--;) {
        if (!(list >> number & 1))
            continue;
        flow_add(flow, SP, SP, -4U);
        flow_store(flow, number, SP, 0);
    }
}

static void pop(struct flow *flow, guint32 list)
{
    for (guint number = 0; number < 16; number++) {
        if (!(list >> number & 1))
            continue;
        flow_load(flow, number, SP, 0);
        flow_add(flow, SP, SP, 4);
    }
    if (list >> PC & 1)
        flow_pass(flow, LEAVES, 0, false);
}

/* Older processors call through a register by mov lr, pc and a jump. */
static void jump_to(struct flow *flow, guint through)
{
    if (!flow->is_thumb && follows_call(flow->binary, flow->state.address + 4))
        flow_pass(flow, CALLS, 0, false);
    else
        flow_jump_to(flow, through);
}

/* ldr or str, with an offset that is added before or after. */
static void transfer(struct flow *flow, bool loads, guint data, guint base, guint32 offset,
                     bool is_before, bool writes_back)
{
    if (loads)
        flow_load(flow, data, base, is_before ? offset : 0);
    else
        flow_store(flow, data, base, is_before ? offset : 0);
    if (writes_back)
        flow_add(flow, base, base, offset);
    if (loads && data == PC)
        jump_to(flow, PC);
}

/* vpush and vpop are the same in both instruction sets. */
static void decode_floats(struct flow *flow, guint32 word)
{
    if ((word & 0x0fbf0e00) == 0x0d2d0a00)
        flow_add(flow, SP, SP, -4U * (word & 0xff));
    else if ((word & 0x0fbf0e00) == 0x0cbd0a00)
        flow_add(flow, SP, SP, 4 * (word & 0xff));
}

static guint32 rotate_right(guint32 value, guint32 bits)
{
    return value >> bits | value << (-bits & 31);
}

static void decode_arm_arithmetic(struct flow *flow, guint32 word)
{
    enum { SUB = 2, ADD = 4, MOV = 13 };
    guint operation = word >> 21 & 15, from = word >> 16 & 15, to = word >> 12 & 15;
    guint32 number = rotate_right(word & 0xff, word >> 7 & 30);
    bool is_immediate = word >> 25 & 1;
    bool is_plain_register = !is_immediate && !(word & 0xff0);

    if (operation >> 2 == 2 || (!is_immediate && (word & 0x90) == 0x90)) /* tests, and others */
        return;
    if ((operation == ADD || operation == SUB) && is_immediate)
        flow_add(flow, to, from, operation == ADD ? number : -number);
    else if ((operation == ADD || operation == SUB) && is_plain_register)
        flow_add_register(flow, to, from, word & 15, operation == SUB);
    else if (operation == MOV && is_plain_register)
        flow_add(flow, to, word & 15, 0);
    else
        flow_forget(flow, to);
    if (to == PC)
        jump_to(flow, PC);
}

static void decode_arm(struct flow *flow)
{
    guint32 address = flow->state.address;
    guint32 word = code_at(flow->binary, address, 4);
    guint32 offset = word >> 23 & 1 ? word & 0xfff : -(word & 0xfff);

    flow->step.size = 4;
    flow->step.is_conditional = word >> 28 < ALWAYS;
    if (is_arm_call(word) || (word & 0x0ffffff0) == 0x012fff30)
        flow_pass(flow, CALLS, arm_call_target(flow->binary, address + 4), false);
    else if (word >> 28 > ALWAYS)
        return;
    else if ((word & 0x0f000000) == 0x0a000000)
        flow_pass(flow, JUMPS, address + 8 + 4 * extend_sign(word, 24), false);
    else if ((word & 0x0ffffff0) == 0x012fff10)
        jump_to(flow, word & 15);
    else if ((word & 0x0fff0000) == 0x092d0000)
        push(flow, word & 0xffff);
    else if ((word & 0x0fbf0000) == 0x08bd0000)
        pop(flow, word & 0xffff);
    else if ((word & 0x0e108000) == 0x08108000)
        flow_pass(flow, LEAVES, 0, false);
    else if ((word & 0x0e400000) == 0x04000000)
        transfer(flow, word >> 20 & 1, word >> 12 & 15, word >> 16 & 15, offset, word >> 24 & 1,
                 (word & 0x01200000) != 0x01000000);
    else if ((word & 0x0e50f010) == 0x0610f000) /* ldr pc, from a table */
        jump_to(flow, PC);
    else if ((word & 0x0fff00f0) == 0x016d00f0) /* strd, in place of a push */
        flow_add(flow, SP, SP, -((word >> 4 & 0xf0) | (word & 15)));
    else if (!(word & 0x0c000000))
        decode_arm_arithmetic(flow, word);
    else
        decode_floats(flow, word);
}

static guint32 expand_immediate(guint32 bits)
{
    static const guint32 patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};

    return bits >> 10 ? rotate_right(0x80 | (bits & 0x7f), bits >> 7)
                      : (bits & 0xff) * patterns[bits >> 8];
}

static void decode_thumb_immediate(struct flow *flow, guint32 first, guint32 second)
{
    guint from = first & 15, to = second >> 8 & 15;
    guint32 bits = (first & 0x400) << 1 | (second >> 4 & 0x700) | (second & 0xff);

    if (to == PC) /* a comparison */
        return;
    if ((first & 0x3e0) == 0x100 || (first & 0x3e0) == 0x1a0)
        flow_add(flow, to, from, first & 0x80 ? -expand_immediate(bits) : expand_immediate(bits));
    else if ((first & 0x3f0) == 0x200 || (first & 0x3f0) == 0x2a0)
        flow_add(flow, to, from, first & 0x80 ? -bits : bits);
    else
        flow_forget(flow, to);
}

static void decode_wide_thumb(struct flow *flow, guint32 first, guint32 second)
{
    guint32 next = flow->state.address + 4;
    guint base = first & 15, data = second >> 12;
    guint32 near_offset = (first & 0x400) << 9 | (second & 0x800) << 7 | (second & 0x2000) << 4 |
                          (first & 0x3f) << 11 | (second & 0x7ff);

    flow->step.size = 4;
    if (arm_is_thumb_call(first, second))
        flow_pass(flow, CALLS, arm_call_target(flow->binary, next + 1), false);
    else if (first >> 11 == 0x1e && (second & 0xd000) == 0x9000)
        flow_pass(flow, JUMPS, next + long_branch_offset(first, second), false);
    else if (first >> 11 == 0x1e && (second & 0xd000) == 0x8000 && (first & 0x380) != 0x380)
        flow_pass(flow, JUMPS, next + 2 * extend_sign(near_offset, 20), true);
    else if (first >> 11 == 0x1e && !(second & 0x8000))
        decode_thumb_immediate(flow, first, second);
    else if (first == 0xe92d)
        push(flow, second);
    else if (first == 0xe8bd)
        pop(flow, second);
    else if (first == 0xe96d || first == 0xe8fd) { /* strd and ldrd, as a push and a pop */
        guint32 size = 4 * (second & 0xff);
        flow_add(flow, SP, SP, first == 0xe96d ? 8 - size : 0);
        (first == 0xe96d ? push : pop)(flow, 1U << data | 1U << (second >> 8 & 15));
        flow_add(flow, SP, SP, first == 0xe96d ? 0 : size - 8);
    } else if (((first & 0xfff0) == 0xe8d0 && (second & 0xffe0) == 0xf000) ||
               ((first & 0xfff0) == 0xf850 && (second & 0xffc0) == 0xf000))
        flow_pass(flow, JUMPS_BY_TABLE, 0, false);
    else if ((first & 0xffe0) == 0xf8c0)
        transfer(flow, first & 0x10, data, base, second & 0xfff, true, false);
    else if ((first & 0xffe0) == 0xf840 && base != PC && second & 0x800)
        transfer(flow, first & 0x10, data, base, second & 0x200 ? second & 0xff : -(second & 0xff),
                 second & 0x400, second & 0x100);
    else if (first >> 9 == 0x75 && (second >> 8 & 15) != PC) /* arithmetic on registers */
        flow_forget(flow, second >> 8 & 15);
    else if (first >> 12 == 0xe)
        decode_floats(flow, first << 16 | second);
}

/* add, mov, bx and blx, which reach all the registers. */
static void decode_thumb_high(struct flow *flow, guint32 half)
{
    guint to = (half >> 4 & 8) | (half & 7), from = half >> 3 & 15;

    if (half >> 7 == 0x8f) {
        flow_pass(flow, CALLS, 0, false);
    } else if (half >> 7 == 0x8e) {
        jump_to(flow, from);
    } else if (half >> 8 != 0x45) {
        if (half >> 8 == 0x44)
            flow_add_register(flow, to, to, from, false);
        else
            flow_add(flow, to, from, 0);
        if (to == PC)
            jump_to(flow, PC);
    }
}

static void decode_thumb_arithmetic(struct flow *flow, guint32 half)
{
    guint low = half & 7, middle = half >> 3 & 7, high = half >> 8 & 7;
    struct value source = flow->state.registers[middle];
    guint32 literal = ((flow->state.address + 4) & ~3U) + 4 * (half & 0xff);

    if (half >> 11 == 0 && source.kind == VALUE_NUMBER)
        flow_set(flow, low, source.number << (half >> 6 & 31));
    else if (half >> 6 == 0)
        flow_add(flow, low, middle, 0);
    else if (half >> 10 == 7)
        flow_add(flow, low, middle, half & 0x200 ? -(half >> 6 & 7) : half >> 6 & 7);
    else if (half >> 11 == 4)
        flow_set(flow, high, half & 0xff);
    else if (half >> 12 == 3)
        flow_add(flow, high, high, half & 0x800 ? -(half & 0xff) : half & 0xff);
    else if (half >> 11 == 9)
        flow_set(flow, high, code_at(flow->binary, literal, 4));
    else if (half >> 11 == 0x15)
        flow_add(flow, high, SP, 4 * (half & 0xff));
    else if (half >> 11 == 0x13)
        flow_load(flow, high, SP, 4 * (half & 0xff));
    else if (half >> 13 == 0 || half >> 11 == 0xd ||
             (half >> 10 == 0x10 && (half >> 8 != 0x42 || half >> 6 == 0x109)))
        flow_forget(flow, low);
}

static void decode_thumb(struct flow *flow)
{
    guint32 address = flow->state.address;
    guint32 half = code_at(flow->binary, address, 2);

    flow->step.size = 2;
    if (half >> 11 > 0x1c)
        decode_wide_thumb(flow, half, code_at(flow->binary, address + 2, 2));
    else if (half >> 11 == 0x1c)
        flow_pass(flow, JUMPS, address + 4 + 2 * extend_sign(half, 11), false);
    else if (half >> 8 == 0xde) /* a trap */
        flow_pass(flow, LEAVES, 0, false);
    else if (half >> 12 == 0xd && half >> 8 != 0xdf)
        flow_pass(flow, JUMPS, address + 4 + 2 * extend_sign(half, 8), true);
    else if ((half & 0xf500) == 0xb100)
        flow_pass(flow, JUMPS, address + 4 + ((half >> 3 & 0x40) | (half >> 2 & 0x3e)), true);
    else if (half >> 8 == 0xbf && half & 15)
        flow->conditional_left = 4 - (guint)g_bit_nth_lsf(half, -1);
    else if (half >> 9 == 0x5a)
        push(flow, (half & 0xff) | (half & 0x100) << (LR - 8));
    else if (half >> 9 == 0x5e)
        pop(flow, (half & 0xff) | (half & 0x100) << (PC - 8));
    else if (half >> 8 == 0xb0)
        flow_add(flow, SP, SP, half & 0x80 ? -4U * (half & 0x7f) : 4 * (half & 0x7f));
    else if (half >> 10 == 0x11)
        decode_thumb_high(flow, half);
    else
        decode_thumb_arithmetic(flow, half);
}

static void decode(struct flow *flow)
{
    flow_forget(flow, PC);
    (flow->is_thumb ? decode_thumb : decode_arm)(flow);
}

const struct processor arm_processor = {EM_ARM, SP, {7, 11, LR}, decode, follows_call, true};
