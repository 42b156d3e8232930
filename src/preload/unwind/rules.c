#include "unwind/rules.h"

#include "hash.h"
#include "os/placement.h"
#include "unwind/code_paths.h"
#include "unwind/plain_table.h"
#include "unwind/stepper.h"
#include "unwind/word_cache.h"

#include "os/signal_safe.h"

enum { SET_BITS = 13, WAYS = 4, WORD = sizeof(uintptr_t) };

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule is one word");

static _Alignas(64) struct cached_word cache[1 << SET_BITS][WAYS];

static uint64_t key_of(const struct module *module, uintptr_t address, bool is_caller)
{
    return (uint64_t)is_caller << 63 ^ (uint64_t)(module->number + 1) << 48 ^
           (address - module->image.bias);
}

/* Generated code may be replaced at any time, so it is known by the bytes around it too. */
static uint64_t key_of_generated(const uint8_t *code, bool is_caller)
{
    return gmon_hash((uintptr_t)code << 1 | is_caller, code - ARCH_CODE_REACH,
                     (size_t)2 * ARCH_CODE_REACH) |
           UINT64_C(1) << 62;
}

/* Nearby addresses share a page of the cache, so a small program touches little of it. */
static struct cached_word *set_of(uint64_t key)
{
    enum { NEARBY_BITS = 8, SETS_NEARBY = 32 };
    uint64_t region = (key >> NEARBY_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS);

    return cache[region ^ (key ^ key >> 5) % SETS_NEARBY];
}

static struct rule recall(uint64_t key)
{
    struct cached_word *set = set_of(key);
    uint64_t bits;

    for (size_t way = 0; way < WAYS; way++)
        if (cached_word_get(&set[way], key, &bits))
            return (struct rule){.bits = bits};
    return (struct rule){.kind = RULE_UNKNOWN};
}

struct rule rules_find(const struct module *module, uintptr_t address, bool is_caller)
{
    return recall(key_of(module, address, is_caller));
}

static void remember(uint64_t key, struct rule rule)
{
    static atomic_uint evictions;
    struct cached_word *set = set_of(key);
    uint64_t held;
    size_t way = 0;

    while (way < WAYS && !cached_word_get(&set[way], key, &held) && held)
        way++;
    cached_word_set(&set[way < WAYS ? way : evictions++ % WAYS], key, rule.bits);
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
    return value == unsaved || (to_words(value, frame | LOADED, 17, words) && *words);
}

static struct rule fit_rule(const struct registers *caller)
{
    int64_t frame = 0;
    int64_t saved_return = 0;
    int64_t saved_fp = 0;
    bool is_from_sp = to_words(caller->sp, MARKER_SP, 22, &frame);

    if ((!is_from_sp && !to_words(caller->sp, MARKER_FP, 22, &frame)) ||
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

SELDOM static struct rule ask_libunwind(struct memory *memory, uintptr_t address)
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
        return (struct rule){.kind = RULE_NO_CLUE};
    case STEP_BUSY:
        return (struct rule){.kind = RULE_UNKNOWN};
    default:
        return (struct rule){.kind = RULE_COMPLEX};
    }
}

/* A runtime compiles no way out of a loop that has not ended yet, so the frame is read from how it
 * was made. */
static enum code_end read_prologue(struct memory *memory, uintptr_t pc, enum code_end end,
                                   struct registers *caller)
{
    struct prologue prologue = code_paths_find_prologue(memory, pc);

    if (!prologue.is_found || (!prologue.frame_size && end != CODE_NEVER_RETURNS))
        return end;
    caller->sp = prologue.frame_size ? MARKER_SP + prologue.frame_size : MARKER_FP + 2UL * WORD;
    caller->pc = (caller->sp - WORD) | LOADED;
    caller->fp = (caller->sp - 2UL * WORD) | LOADED;
    return CODE_RETURNS;
}

SOME_SAMPLES static struct rule read_code(struct memory *memory, uintptr_t pc, bool is_caller,
                                          bool is_generated)
{
    struct registers caller;
    enum code_end end = code_paths_follow(memory, pc, is_caller, &caller);

    if (is_generated && end != CODE_RETURNS)
        end = read_prologue(memory, pc, end, &caller);
    struct rule rule = fit_rule(&caller);
    if (end == CODE_NEVER_RETURNS)
        rule = (struct rule){.kind = RULE_NO_RETURN};
    else if (end == CODE_LOST || rule.kind == RULE_COMPLEX || rule.frame_offset < 0)
        rule = (struct rule){.kind = RULE_NO_CLUE};
    rule.origin = end == CODE_JUMPS_AWAY ? ORIGIN_JUMP : ORIGIN_CODE;
    return rule;
}

enum call_kind rules_call_before(struct memory *memory, uintptr_t address)
{
    return memory_is_readable(memory, address - ARCH_CODE_REACH, ARCH_CODE_REACH)
               ? instruction_call_before((const uint8_t *)address)
               : CALL_NONE;
}

static bool is_readable_around(struct memory *memory, uintptr_t pc)
{
    return memory_is_readable(memory, pc - ARCH_CODE_REACH, (size_t)2 * ARCH_CODE_REACH);
}

/* `rule` is what the table's plain reading gave, if anything. */
SOME_SAMPLES static struct rule learn_with_code(const struct module *module, struct memory *memory,
                                                uintptr_t pc, bool is_caller, struct rule rule)
{
    const uint8_t *code = (const uint8_t *)pc;
    bool has_surroundings = is_readable_around(memory, pc);

    if (memory_is_readable(memory, pc, ARCH_CODE_REACH) && arch_is_sigreturn(code))
        return (struct rule){.kind = RULE_SIGNAL};
    if (rule.kind == RULE_UNKNOWN && module)
        rule = ask_libunwind(memory, pc - is_caller);
    if (rule.kind == RULE_NO_CLUE || !module)
        rule = read_code(memory, pc, is_caller, !module);
    rule.is_planted = is_caller && !rules_call_before(memory, pc);
    rule.is_stub = module && !is_caller && has_surroundings && arch_is_stub(code);
    return rule;
}

/* Reading code costs a system call. Within a function's frame it can be no stub or signal's return.
 */
EVERY_SAMPLE struct rule rules_learn(const struct module *module, struct memory *memory,
                                     uintptr_t address, bool is_caller)
{
    struct plain_answer answer = plain_table_read(memory, module, address);
    struct rule rule = answer.kind == PLAIN_CALLER      ? fit_rule(&answer.caller)
                       : answer.kind == PLAIN_OUTERMOST ? (struct rule){.kind = RULE_OUTERMOST}
                                                        : (struct rule){.kind = RULE_UNKNOWN};
    bool has_frame =
        rule.kind == RULE_FROM_FP || (rule.kind == RULE_FROM_SP && rule.frame_offset > 1);

    if (has_frame && address + is_caller < answer.function_end)
        rule.may_be_planted = is_caller;
    else
        rule = learn_with_code(module, memory, address + is_caller, is_caller, rule);
    if (rule.kind != RULE_UNKNOWN)
        remember(key_of(module, address, is_caller), rule);
    return rule;
}

SOME_SAMPLES struct rule rules_look_for_call(const struct module *module, struct memory *memory,
                                             uintptr_t address, struct rule rule)
{
    rule.may_be_planted = false;
    rule.is_planted = !rules_call_before(memory, address + 1);
    remember(key_of(module, address, true), rule);
    return rule;
}

SOME_SAMPLES struct rule rules_for_generated(struct memory *memory, uintptr_t address,
                                             bool is_caller, bool *was_slow)
{
    uintptr_t pc = address + is_caller;
    uint64_t key =
        is_readable_around(memory, pc) ? key_of_generated((const uint8_t *)pc, is_caller) : 0;
    struct rule rule = recall(key);

    if (rule.kind != RULE_UNKNOWN)
        return rule;
    *was_slow = true;
    rule = learn_with_code(NULL, memory, pc, is_caller, rule);
    if (key)
        remember(key, rule);
    return rule;
}
