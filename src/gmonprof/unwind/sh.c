/* SuperH code. */
#include "unwind/flow.h"

enum { FP = 14, SP = 15, PR = OWN_LINK_REGISTER };

/* bsr, bsrf or jsr. */
static bool is_call(guint32 half)
{
    return half >> 12 == 0xb || (half & 0xf0ff) == 0x0003 || (half & 0xf0ff) == 0x400b;
}

static bool follows_call(const struct binary *binary, guint32 link)
{
    return is_call(code_at(binary, link - 4, 2));
}

static bool decode_jump(struct flow *flow, guint32 half)
{
    guint32 after_slot = flow->state.address + 4;

    if (is_call(half))
        flow_pass(flow, CALLS, 0, false);
    else if (half >> 12 == 0xa)
        flow_pass(flow, JUMPS, after_slot + 2 * extend_sign(half, 12), false);
    else if ((half & 0xf900) == 0x8900)
        flow_pass(flow, JUMPS, after_slot + 2 * extend_sign(half, 8), true);
    else if (half == 0x000b || half == 0x002b)
        flow_pass(flow, LEAVES, 0, false);
    else if ((half & 0xf0ff) == 0x402b || (half & 0xf0ff) == 0x0023)
        flow_pass(flow, JUMPS_BY_TABLE, 0, false);
    else
        return false;
    flow->step.has_delay_slot = half >> 12 != 8 || half & 0x400;
    return true;
}

static void push(struct flow *flow, guint from, guint base)
{
    flow_add(flow, base, base, -4U);
    flow_store(flow, from, base, 0);
}

static void pop(struct flow *flow, guint to, guint base)
{
    flow_load(flow, to, base, 0);
    flow_add(flow, base, base, 4);
}

/* With -pg, a function of sh-linux jumps to mcount, which comes back past two words. One of sh-elf
 * has a trap, and a word after that. */
static bool decode_profiling(struct flow *flow, guint32 half)
{
    guint32 address = flow->state.address;
    bool sets_return = (half & 0xf0ff) == 0x402b && code_at(flow->binary, address + 2, 2) == 0x402a;

    if (half == 0xc321)
        flow_pass(flow, JUMPS, address + 8, false);
    else if (sets_return)
        flow_pass(flow, JUMPS, ((address + 7) & ~3U) + 4, false);
    return half == 0xc321 || sets_return;
}

static void decode(struct flow *flow)
{
    guint32 address = flow->state.address;
    guint32 half = code_at(flow->binary, address, 2);
    guint n = half >> 8 & 15, m = half >> 4 & 15;
    guint32 form = half & 0xf00f;

    flow->step.size = 2;
    if (decode_profiling(flow, half) || decode_jump(flow, half))
        return;
    if (half >> 12 == 7)
        flow_add(flow, n, n, extend_sign(half, 8));
    else if (half >> 12 == 0xe)
        flow_set(flow, n, extend_sign(half, 8));
    else if (half >> 12 == 9)
        flow_set(flow, n,
                 extend_sign(code_at(flow->binary, address + 4 + 2 * (half & 0xff), 2), 16));
    else if (half >> 12 == 0xd)
        flow_set(flow, n, code_at(flow->binary, ((address + 4) & ~3U) + 4 * (half & 0xff), 4));
    else if (form == 0x6003)
        flow_add(flow, n, m, 0);
    else if (form == 0x300c || form == 0x3008)
        flow_add_register(flow, n, n, m, form == 0x3008);
    else if (form == 0x2006 || form == 0xf00b)
        push(flow, form == 0x2006 ? m : 0, n);
    else if (form == 0x6006 || form == 0xf009)
        pop(flow, form == 0x6006 ? n : 0, m);
    else if ((half & 0xf00e) == 0x4002) /* sts.l and stc.l */
        push(flow, (half & 0xff) == 0x22 ? PR : 0, n);
    else if ((half & 0xf00e) == 0x4006) /* lds.l and ldc.l */
        pop(flow, (half & 0xff) == 0x26 ? PR : 0, n);
    else if (half >> 12 == 5 || half >> 12 == 6 || form == 0x2009 ||
             (half >> 12 == 4 && (half & 0x06) == 0 && (half & 0xff) != 0x11))
        flow_forget(flow, n);
}

const struct processor sh_processor = {EM_SH,  SP,           {FP, NO_REGISTER, PR},
                                       decode, follows_call, true};
