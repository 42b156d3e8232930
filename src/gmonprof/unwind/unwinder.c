#include "unwind/unwinder.h"

#include "symbols/elf_tables.h"
#include "symbols/overlays.h"
#include "unwind/flow.h"
#include "unwind/frame_table.h"
#include "unwind/link_register.h"

#include <string.h>

#define FIRST_EXCEPTION_RETURN 0xffffff80U /* of a Cortex-M */

enum {
    LARGEST_FUNCTION = 4 << 20,
    MOST_BIOS_WORDS = 16,
};

/* It lasts as long as its binary. */
struct unwinder {
    struct binary *binary;
    const struct processor *processor;
    struct frame_table *table;
    GHashTable *rules; /* by function */
    GHashTable *thumb_functions;
    guint32 entry;
};

struct frame {
    guint32 address; /* in the instruction that it is at */
    guint32 sp;
    guint32 saved[SAVED_VALUES]; /* 0 if unknown */
};

const struct processor *unwind_find_processor(const struct binary *binary)
{
    static const struct processor *const all[] = {&arm_processor, &mips_processor,
                                                  &powerpc_processor, &sh_processor};

    for (gsize i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i]->machine == binary->machine)
            return all[i];
    return NULL;
}

static struct unwinder *find_unwinder(struct binary *binary)
{
    const struct processor *processor = unwind_find_processor(binary);
    GElf_Ehdr header;

    if (binary->unwinder || !processor || !gelf_getehdr(binary->elf, &header))
        return binary->unwinder;
    const struct unwinder made = {binary,
                                  processor,
                                  frame_table_read(binary, processor),
                                  g_hash_table_new(NULL, NULL),
                                  elf_find_thumb_functions(binary),
                                  (guint32)header.e_entry & ~1U};
    return binary->unwinder = g_memdup2(&made, sizeof made);
}

static struct frame_rule rule_from_code(struct unwinder *unwinder, guint32 address)
{
    const struct range *function = binary_find_symbol(unwinder->binary, address);

    if (!function || function->end - function->start > LARGEST_FUNCTION ||
        !elf_code_at(unwinder->binary, function->start, 2))
        return (struct frame_rule){.base = BASE_UNKNOWN};
    struct frame_rule *rules = g_hash_table_lookup(unwinder->rules, function);
    if (!rules) {
        rules = flow_find_rules(
            unwinder->binary, unwinder->processor, function,
            g_hash_table_contains(unwinder->thumb_functions, GSIZE_TO_POINTER(function->start)));
        g_hash_table_insert(unwinder->rules, (gpointer)function, rules);
    }
    return rules[(address - function->start) / 2];
}

static guint32 word_at(const struct stack_slice *slice, guint32 address)
{
    return address - slice->sp < slice->limit - slice->sp ? slice->words[address / 4 % SLICE_WORDS]
                                                          : 0;
}

static bool starts_function(const struct unwinder *unwinder, guint32 address)
{
    const struct range *function = binary_find_symbol(unwinder->binary, address & ~1U);

    return address && function && function->start == (address & ~1U);
}

static bool has_calls_above(const struct unwinder *unwinder, const struct stack_slice *slice,
                            guint32 sp)
{
    for (guint32 address = sp; address - slice->sp < slice->limit - slice->sp; address += 4)
        if (word_at(slice, address) &&
            unwinder->processor->follows_call(unwinder->binary, word_at(slice, address)))
            return true;
    return false;
}

enum outcome { FAILED, HAS_CALLER, IS_OUTERMOST };

/* A kernel starts a thread with some function's own address, or none, as its return address. */
static enum outcome apply(const struct unwinder *unwinder, const struct stack_slice *slice,
                          struct frame_rule rule, struct frame *frame)
{
    guint32 base = rule.base == BASE_SP ? frame->sp
                   : rule.base          ? frame->saved[rule.base - BASE_FRAME_POINTER]
                                        : 0;
    struct frame caller = {.sp = base + (guint32)rule.size};

    if (!base || caller.sp < frame->sp)
        return FAILED;
    for (guint i = 0; i < SAVED_VALUES; i++)
        caller.saved[i] = rule.places[i] == ON_THE_STACK
                              ? word_at(slice, caller.sp + (guint32)rule.offsets[i])
                          : rule.places[i] == IN_ITS_REGISTER ? frame->saved[i]
                                                              : 0;
    guint32 link = caller.saved[RETURN_ADDRESS];
    guint32 in_file = overlays_find_return(unwinder->binary, link, frame->address,
                                           unwinder->processor->follows_call);
    if (unwinder->processor->follows_call(unwinder->binary, in_file)) {
        caller.address = gmon_hit_call_site(in_file);
        caller.saved[RETURN_ADDRESS] = 0;
        *frame = caller;
        return HAS_CALLER;
    }
    bool is_in_slice = caller.sp - slice->sp < slice->limit - slice->sp;
    bool is_at_end = rule.places[RETURN_ADDRESS] != IN_ITS_REGISTER || caller.sp == slice->limit;
    is_at_end = is_at_end && (slice->reaches_end || is_in_slice) &&
                !has_calls_above(unwinder, slice, caller.sp);
    return (unwinder->binary->machine == EM_ARM && link >= FIRST_EXCEPTION_RETURN) ||
                   starts_function(unwinder, link) || is_at_end
               ? IS_OUTERMOST
               : FAILED;
}

/* GCC's tables are often wrong within an epilogue, and for a call that ends a prologue in its delay
 * slot. So the code comes first, except for a part of a function that is entered by a jump. */
static enum outcome step(struct unwinder *unwinder, const struct stack_slice *slice,
                         struct frame *frame)
{
    const struct range *function = binary_find_symbol(unwinder->binary, frame->address);
    bool is_part = function && strstr(function->value, ".cold");
    struct frame_rule rules[2];

    rules[!is_part] = frame_table_find(unwinder->table, frame->address);
    rules[is_part] = rule_from_code(unwinder, frame->address);
    enum outcome first = apply(unwinder, slice, rules[0], frame);
    enum outcome second = first == HAS_CALLER ? first : apply(unwinder, slice, rules[1], frame);
    return second == FAILED ? first : second;
}

static bool is_first_function(const struct unwinder *unwinder, guint32 address)
{
    const struct range *function = binary_find_symbol(unwinder->binary, address);

    return function && (g_str_equal(function->value, "main") || function->start == unwinder->entry);
}

/* main's callers are left out, since start-up code seldom has a frame to find them by. */
static enum unwinding walk(struct unwinder *unwinder, const struct stack_slice *slice,
                           struct frame frame, GArray *callers)
{
    for (guint depth = 0; depth < SLICE_WORDS; depth++) {
        if (is_first_function(unwinder, frame.address))
            return UNWOUND_WHOLE;
        enum outcome outcome = step(unwinder, slice, &frame);
        if (outcome == FAILED && depth && slice->reaches_end &&
            !has_calls_above(unwinder, slice, frame.sp))
            return UNWOUND_WHOLE; /* in start-up code, which made the stack */
        if (outcome != HAS_CALLER)
            return outcome == IS_OUTERMOST ? UNWOUND_WHOLE : depth ? UNWOUND_CUT : UNWOUND_NOTHING;
        g_array_append_val(callers, frame.address);
    }
    return UNWOUND_CUT;
}

/* The link is where the BIOS was called from. It has pushed the program's own link register, and
 * then an unknown number of words. */
static enum unwinding walk_from_bios(struct unwinder *unwinder, const struct stack_slice *slice,
                                     struct frame frame, GArray *callers)
{
    frame.address = slice->link;
    if (!binary_find_symbol(unwinder->binary, frame.address))
        return UNWOUND_NOTHING;
    for (guint words = 0; words < MOST_BIOS_WORDS; words++, frame.sp += 4) {
        frame.saved[RETURN_ADDRESS] = word_at(slice, frame.sp - 4);
        g_array_append_val(callers, (guint32){gmon_hit_call_site(slice->link)});
        if (walk(unwinder, slice, frame, callers) == UNWOUND_WHOLE &&
            is_first_function(unwinder, g_array_index(callers, guint32, callers->len - 1)))
            return UNWOUND_WHOLE;
        g_array_set_size(callers, 0);
    }
    return UNWOUND_NOTHING;
}

bool unwind_names_an_interrupt(const char *symbol)
{
    return g_str_has_prefix(symbol, "gmon_in_") && g_str_has_suffix(symbol, "_interrupt");
}

enum unwinding unwind_slice(struct binary *binary, const struct stack_slice *slice, GArray *callers)
{
    struct unwinder *unwinder = find_unwinder(binary);
    const struct range *function = binary_find_symbol(binary, slice->pc);
    const char *name = function ? function->value : "";
    const struct frame frame = {
        slice->pc, slice->sp, {slice->frame_pointers[0], slice->frame_pointers[1], slice->link}};

    if (unwind_names_an_interrupt(name))
        return UNWOUND_WHOLE;
    if (!unwinder || !slice->sp) {
        if (!link_register_is_caller(binary, slice->pc, slice->link))
            return UNWOUND_NOTHING;
        g_array_append_val(callers, (guint32){gmon_hit_call_site(slice->link)});
        return UNWOUND_CUT;
    }
    return (g_str_equal(name, "gmon_in_bios") ? walk_from_bios : walk)(unwinder, slice, frame,
                                                                       callers);
}
