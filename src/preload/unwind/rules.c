#include "unwind/rules.h"

#include "unwind/stepper.h"

#include <stdatomic.h>

#include "os/signal_safe.h"

enum { SET_BITS = 13, WAYS = 4, WORD = sizeof(uintptr_t) };

/* `check` is the key xor the rule, so that an entry torn by two writers matches no key. */
struct entry {
    _Atomic uint64_t check;
    _Atomic uint64_t rule;
};

union packed_rule {
    struct rule rule;
    uint64_t bits;
};

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule is one word");

static _Alignas(64) struct entry cache[1 << SET_BITS][WAYS];

static uint64_t key_of(const struct module *module, uintptr_t address)
{
    return (uint64_t)(module->number + 1) << 48 ^ (address - module->image.bias);
}

/* Nearby addresses share a page of the cache, so a small program touches little of it. */
static struct entry *set_of(uint64_t key)
{
    enum { NEARBY_BITS = 8, SETS_NEARBY = 32 };
    uint64_t region = (key >> NEARBY_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS);

    return cache[region ^ (key ^ key >> 5) % SETS_NEARBY];
}

struct rule rules_find(const struct module *module, uintptr_t address)
{
    uint64_t key = key_of(module, address);
    struct entry *set = set_of(key);

    for (size_t way = 0; way < WAYS; way++) {
        uint64_t bits = atomic_load_explicit(&set[way].rule, memory_order_relaxed);
        if ((atomic_load_explicit(&set[way].check, memory_order_relaxed) ^ bits) == key)
            return (union packed_rule){.bits = bits}.rule;
    }
    return (struct rule){.kind = RULE_UNKNOWN};
}

static void remember(uint64_t key, struct rule rule)
{
    static atomic_uint evictions;
    struct entry *set = set_of(key);
    uint64_t bits = (union packed_rule){rule}.bits;
    size_t way = 0;

    while (way < WAYS && set[way].rule)
        way++;
    if (way == WAYS)
        way = evictions++ % WAYS;
    set[way].rule = bits;
    set[way].check = key ^ bits;
}

/* A rule is learned by stepping from registers that hold markers, where a load from near a marker
 * gives its address with LOADED set, and seeing which marker each result comes from. The markers
 * are no addresses and are odd, so that a table that rounds them fits no rule. */
#define MARKER_SP UINT64_C(0x0100000080000fff)
#define MARKER_FP UINT64_C(0x0100000180000fff)
#define MARKER_LINK UINT64_C(0x0100000280000fff)
#define MARKER_MASK UINT64_C(0xfdfffffc00000000)
#define LOADED UINT64_C(0x0200000000000000)
#define LOADED_TWICE UINT64_C(0x0400000000000000)

static bool load_near_marker(uintptr_t address, uintptr_t *word)
{
    if ((address & MARKER_MASK) != (MARKER_SP & MARKER_MASK))
        return false;
    *word = address & LOADED ? LOADED_TWICE : address | LOADED;
    return true;
}

static bool to_words(uintptr_t value, uintptr_t base, unsigned bits, int64_t *words)
{
    int64_t bytes = (int64_t)(value - base);

    *words = bytes / WORD;
    return bytes % WORD == 0 && *words >= -(1 << (bits - 1)) && *words < 1 << (bits - 1);
}

static bool to_saved_offset(uintptr_t value, uintptr_t unsaved, uintptr_t frame, int64_t *words)
{
    *words = 0;
    return value == unsaved || (to_words(value, frame | LOADED, 18, words) && *words);
}

static struct rule fit_rule(const struct registers *caller)
{
    int64_t frame = 0;
    int64_t saved_return = 0;
    int64_t saved_fp = 0;
    bool is_from_sp = to_words(caller->sp, MARKER_SP, 24, &frame);

    if ((!is_from_sp && !to_words(caller->sp, MARKER_FP, 24, &frame)) ||
        !to_saved_offset(caller->pc, MARKER_LINK, caller->sp, &saved_return) ||
        !to_saved_offset(caller->fp, MARKER_FP, caller->sp, &saved_fp))
        return (struct rule){.kind = RULE_COMPLEX};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* to_words has checked the widths */
    return (struct rule){.kind = is_from_sp ? RULE_FROM_SP : RULE_FROM_FP,
                         .frame_offset = frame,
                         .return_offset = saved_return,
                         .fp_offset = saved_fp};
#pragma GCC diagnostic pop
}

static struct rule ask_libunwind(struct memory *memory, uintptr_t address)
{
    struct step step = {.memory = memory,
                        .registers = {address, MARKER_SP, MARKER_FP, MARKER_LINK},
                        .pretend = load_near_marker};

    switch (stepper_step(&step, 1)) {
    case STEP_DONE:
        return fit_rule(&step.registers);
    case STEP_OUTERMOST:
        return (struct rule){.kind = RULE_OUTERMOST};
    case STEP_NO_TABLE:
        return (struct rule){.kind = RULE_NO_TABLE};
    case STEP_BUSY:
        return (struct rule){.kind = RULE_UNKNOWN};
    default:
        return (struct rule){.kind = RULE_COMPLEX};
    }
}

struct rule rules_learn(const struct module *module, struct memory *memory, uintptr_t address,
                        bool is_caller)
{
    const uint8_t *code = (const uint8_t *)(address + is_caller);
    bool has_code = memory_is_readable(memory, (uintptr_t)code, ARCH_CODE_REACH);
    struct rule rule = {.kind = RULE_NO_TABLE};

    if (has_code && arch_is_sigreturn(code))
        rule.kind = RULE_SIGNAL;
    else if (module)
        rule = ask_libunwind(memory, address);
    if (!module || rule.kind == RULE_UNKNOWN)
        return rule;
    rule.is_stub = !is_caller && has_code &&
                   memory_is_readable(memory, address - ARCH_CODE_REACH, ARCH_CODE_REACH) &&
                   arch_is_stub(code);
    remember(key_of(module, address), rule);
    return rule;
}
