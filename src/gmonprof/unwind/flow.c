#include "unwind/flow.h"

#include "symbols/elf_tables.h"

guint32 code_at(const struct binary *binary, guint32 address, unsigned size)
{
    const guint8 *bytes = elf_code_at(binary, address, size);

    return bytes ? (guint32)elf_number(bytes, size, binary->big_endian) : 0;
}

void flow_set(struct flow *flow, guint to, guint32 number)
{
    flow->state.registers[to] = (struct value){VALUE_NUMBER, number};
}

void flow_forget(struct flow *flow, guint to)
{
    flow->state.registers[to].kind = VALUE_UNKNOWN;
}

void flow_add(struct flow *flow, guint to, guint from, guint32 number)
{
    struct value value = flow->state.registers[from];

    flow->state.registers[to] = (struct value){
        number && value.kind >= VALUE_AT_ENTRY ? VALUE_UNKNOWN : value.kind, value.number + number};
}

/* A large frame's size is put in a register just before. An older number may have been changed by
 * an instruction that is not decoded, so each jump and call forgets them. */
void flow_add_register(struct flow *flow, guint to, guint from, guint other, bool subtracts)
{
    struct value value = flow->state.registers[other];

    if (value.kind == VALUE_NUMBER)
        flow_add(flow, to, from, subtracts ? -value.number : value.number);
    else if (!subtracts && flow->state.registers[from].kind == VALUE_NUMBER)
        flow_add(flow, to, other, flow->state.registers[from].number);
    else
        flow_forget(flow, to);
}

void flow_store(struct flow *flow, guint from, guint base, guint32 offset)
{
    struct flow_state *state = &flow->state;
    guint32 index = state->registers[from].kind - VALUE_AT_ENTRY;

    if (index >= SAVED_VALUES || state->is_saved[index] ||
        state->registers[base].kind != VALUE_IN_FRAME)
        return;
    state->is_saved[index] = true;
    state->offsets[index] = (gint32)(state->registers[base].number + offset);
}

void flow_load(struct flow *flow, guint to, guint base, guint32 offset)
{
    struct flow_state *state = &flow->state;
    struct value address = state->registers[base];

    flow_forget(flow, to);
    for (guint32 i = 0; address.kind == VALUE_IN_FRAME && i < SAVED_VALUES; i++)
        if (state->is_saved[i] && state->offsets[i] == (gint32)(address.number + offset))
            state->registers[to] = (struct value){VALUE_AT_ENTRY + i, 0};
}

void flow_pass(struct flow *flow, enum passage passage, guint32 target, bool is_conditional)
{
    flow->step.passage = passage;
    flow->step.target = target;
    flow->step.is_conditional |= is_conditional;
}

void flow_jump_to(struct flow *flow, guint through)
{
    bool returns = flow->state.registers[through].kind == VALUE_AT_ENTRY + RETURN_ADDRESS;

    flow_pass(flow, returns ? LEAVES : JUMPS_BY_TABLE, 0, false);
}

static struct frame_rule rule_of(const struct flow *flow)
{
    const struct flow_state *state = &flow->state;
    const struct value *sp = &state->registers[flow->processor->sp];
    struct frame_rule rule = {.base = BASE_UNKNOWN};

    for (guint i = 0; i < SAVED_VALUES; i++) {
        const struct value *own = &state->registers[flow->processor->saved[i]];
        bool is_popped = sp->kind == VALUE_IN_FRAME && state->offsets[i] < (gint32)sp->number;
        rule.offsets[i] = state->offsets[i];
        rule.places[i] = state->is_saved[i] && !is_popped  ? ON_THE_STACK
                         : own->kind == VALUE_AT_ENTRY + i ? IN_ITS_REGISTER
                                                           : NOWHERE;
        if (i < FRAME_POINTERS && own->kind == VALUE_IN_FRAME) {
            rule.base = (guint8)(BASE_FRAME_POINTER + i);
            rule.size = -(gint32)own->number;
        }
    }
    if (sp->kind == VALUE_IN_FRAME) {
        rule.base = BASE_SP;
        rule.size = -(gint32)sp->number;
    }
    return rule;
}

struct walk {
    struct flow flow;
    const struct range *function;
    struct frame_rule *rules;
    bool *is_reached;
    GArray *pending[2];     /* what follows a call comes last, since the call may never return */
    struct frame_rule body; /* for code that only a table or an exception leads to */
    struct flow_state at_table; /* its address is 0 if there is none */
};

static struct step take_instruction(struct walk *walk)
{
    struct flow *flow = &walk->flow;
    struct frame_rule rule = rule_of(flow);
    guint64 first = (flow->state.address - walk->function->start) / 2;
    struct flow_state before = flow->state;

    flow->step = (struct step){.is_conditional = flow->conditional_left > 0};
    flow->conditional_left -= flow->conditional_left > 0;
    flow->processor->decode(flow);
    if (flow->step.is_conditional) /* which is how ARM code returns early */
        flow->state = before;
    for (guint64 i = first; i < first + flow->step.size / 2; i++) {
        walk->is_reached[i] = true;
        walk->rules[i] = rule;
    }
    flow->state.address += flow->step.size;
    return flow->step;
}

static bool is_inside(const struct walk *walk, guint32 address)
{
    return address >= walk->function->start && address < walk->function->end && !(address & 1);
}

/* Some of the compiler's own calls are not what they seem. */
static enum passage see_through_call(struct walk *walk, guint32 target)
{
    struct flow *flow = &walk->flow;
    const struct range *callee = binary_find_symbol(flow->binary, target);
    const char *name = target && callee ? callee->value : "";

    if (flow->is_thumb && is_inside(walk, target) && target != walk->function->start)
        return JUMPS;
    if (g_str_has_prefix(name, "__gnu_thumb1_case_"))
        return JUMPS_BY_TABLE;
    if (g_str_equal(name, "__gnu_mcount_nc")) {
        flow_load(flow, flow->processor->saved[RETURN_ADDRESS], flow->processor->sp, 0);
        flow_add(flow, flow->processor->sp, flow->processor->sp, 4);
    } else {
        flow_forget(flow, flow->processor->saved[RETURN_ADDRESS]);
    }
    return CALLS;
}

static void put_off(struct walk *walk, struct flow_state state, guint32 address, bool is_after_call)
{
    for (guint i = 0; i < REGISTERS; i++)
        if (state.registers[i].kind == VALUE_NUMBER)
            state.registers[i].kind = VALUE_UNKNOWN;
    state.address = address;
    g_array_append_val(walk->pending[is_after_call], state);
}

static void follow_path(struct walk *walk)
{
    struct flow *flow = &walk->flow;
    struct step step = {0};
    struct flow_state before_slot;

    for (flow->conditional_left = 0; step.passage == GOES_ON; step = take_instruction(walk))
        if (!is_inside(walk, flow->state.address) ||
            walk->is_reached[(flow->state.address - walk->function->start) / 2])
            return;
    before_slot = flow->state;
    if (step.has_delay_slot && is_inside(walk, flow->state.address)) {
        guint64 slot = (flow->state.address - walk->function->start) / 2;
        bool was_reached = walk->is_reached[slot];
        take_instruction(walk);
        walk->is_reached[slot] = was_reached; /* another path may start there */
        if (step.passage == CALLS)            /* the callee returns to its second half */
            walk->rules[(flow->state.address - walk->function->start) / 2 - 1] = rule_of(flow);
    }
    if (step.passage == CALLS)
        step.passage = see_through_call(walk, step.target);
    struct frame_rule rule = rule_of(flow);
    if ((step.passage == JUMPS_BY_TABLE || step.passage == CALLS) &&
        (!walk->body.base || rule.size > walk->body.size))
        walk->body = rule;
    if (step.passage == JUMPS_BY_TABLE && (!walk->at_table.address || rule.size >= walk->body.size))
        walk->at_table = flow->state;
    if (step.passage == JUMPS)
        put_off(walk, flow->state, step.target, false);
    if (step.passage == CALLS || step.is_conditional)
        put_off(walk, step.skips_slot ? before_slot : flow->state, flow->state.address,
                !step.is_conditional);
}

static void follow_all(struct walk *walk, struct flow_state state, guint32 address)
{
    put_off(walk, state, address, false);
    for (GArray *list; (list = walk->pending[!walk->pending[0]->len])->len;) {
        walk->flow.state = g_array_index(list, struct flow_state, list->len - 1);
        g_array_set_size(list, list->len - 1);
        follow_path(walk);
    }
}

struct frame_rule *flow_find_rules(struct binary *binary, const struct processor *processor,
                                   const struct range *function, bool is_thumb)
{
    gsize count = (function->end - function->start) / 2 + 2;
    g_autofree bool *is_reached = g_new0(bool, count);
    g_autoptr(GArray) sure = g_array_new(false, false, sizeof(struct flow_state));
    g_autoptr(GArray) unsure = g_array_new(false, false, sizeof(struct flow_state));
    struct walk walk = {.flow = {.binary = binary, .processor = processor, .is_thumb = is_thumb},
                        .function = function,
                        .rules = g_new0(struct frame_rule, count),
                        .is_reached = is_reached,
                        .pending = {sure, unsure}};
    struct flow_state entry = {0};

    entry.registers[processor->sp].kind = VALUE_IN_FRAME;
    for (guint32 i = 0; i < SAVED_VALUES; i++)
        entry.registers[processor->saved[i]].kind = VALUE_AT_ENTRY + i;
    follow_all(&walk, entry, (guint32)function->start);
    /* A case of a switch may have a prologue of its own. */
    for (gsize i = 0; !processor->has_data_in_code && walk.at_table.address && i + 2 < count;
         i += 2)
        if (!is_reached[i] && !walk.rules[i].base)
            follow_all(&walk, walk.at_table, (guint32)(function->start + 2 * i));
    for (gsize i = 0; i < count; i++)
        if (!is_reached[i] && !walk.rules[i].base)
            walk.rules[i] = walk.body;
    return walk.rules;
}
