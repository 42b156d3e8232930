#include "unwind/code_paths.h"

#include "os/system_calls.h"

#include "os/signal_safe.h"

enum { MOST_INSTRUCTIONS = 4000, MOST_WAYS = 16, SEEN_BITS = 12, LARGEST_FRAME = 1 << 26 };

enum { LONGEST_FUNCTION = 1 << 15, CODE_ALIGNMENT = ARCH_HAS_LINK_REGISTER ? 4 : 1 };

struct way {
    struct code_path path;
    unsigned calls;
    uintptr_t sp_at_call; /* the highest */
};

struct search {
    struct memory *memory;
    unsigned instructions_left;
    struct way waiting[MOST_WAYS];
    unsigned waiting_count;
    uint8_t seen[(1 << SEEN_BITS) / 8]; /* branches and jumps, by a hash */
    enum code_end end;
    struct registers caller;
};

static void note_end(struct search *search, enum code_end end, const struct way *way)
{
    if (end > search->end) {
        search->end = end;
        search->caller = way->path.registers;
    }
}

static bool is_first_visit(struct search *search, uintptr_t pc)
{
    uint64_t bit = pc * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SEEN_BITS);
    bool was_seen = search->seen[bit / 8] >> bit % 8 & 1;

    search->seen[bit / 8] |= (uint8_t)(1 << bit % 8);
    return !was_seen;
}

static void put_off(struct search *search, const struct way *way)
{
    if (search->waiting_count < MOST_WAYS)
        search->waiting[search->waiting_count++] = *way;
}

/* A call may not return, and what follows it is then other code. So ways with fewer go first. */
static struct way take_surest(struct search *search)
{
    struct way *surest = search->waiting;

    for (unsigned i = 1; i < search->waiting_count; i++)
        if (search->waiting[i].calls < surest->calls)
            surest = &search->waiting[i];
    struct way way = *surest;
    *surest = search->waiting[--search->waiting_count];
    return way;
}

/* A function that calls has a frame to take down. A way that leaves without doing so has run past
 * a call that never returns, into the next function. */
static bool has_strayed(const struct way *way)
{
    uintptr_t sp_before_return = way->path.registers.sp - (ARCH_HAS_LINK_REGISTER ? 0 : 8);

    return way->calls && way->sp_at_call - sp_before_return < LARGEST_FRAME;
}

static void leave(struct search *search, const struct way *way, enum code_end end)
{
    const struct registers *caller = &way->path.registers;
    bool is_whole =
        is_from_marker(caller->pc) && is_from_marker(caller->sp) && is_from_marker(caller->fp);

    if (!has_strayed(way))
        note_end(search, is_whole ? end : CODE_LOST, way);
    else if (end == CODE_JUMPS_AWAY)
        note_end(search, CODE_LOST, way);
}

static enum flow follow_instruction(struct search *search, struct way *way, uintptr_t *target)
{
    if (!search->instructions_left ||
        !memory_is_readable(search->memory, way->path.registers.pc, ARCH_CODE_REACH))
        return FLOW_LOST;
    search->instructions_left--;
    return instruction_follow(&way->path, target);
}

static void follow_way(struct search *search, struct way way)
{
    for (;;) {
        uintptr_t target = 0;
        enum flow flow = follow_instruction(search, &way, &target);

        switch (flow) {
        case FLOW_ON:
            continue;
        case FLOW_BRANCH:
        case FLOW_JUMP:
            if (!is_first_visit(search, way.path.registers.pc))
                return;
            /* The way out of a loop, or past its rare cases, lies ahead. */
            if (flow == FLOW_BRANCH && target < way.path.registers.pc) {
                struct way back = way;
                back.path.registers.pc = target;
                put_off(search, &back);
                continue;
            }
            if (flow == FLOW_BRANCH)
                put_off(search, &way);
            way.path.registers.pc = target;
            continue;
        case FLOW_CALL:
            if (!way.calls++ || way.sp_at_call - way.path.registers.sp >= LARGEST_FRAME)
                way.sp_at_call = way.path.registers.sp;
            if (search->waiting_count == MOST_WAYS)
                continue;
            put_off(search, &way);
            return;
        case FLOW_RETURN:
        case FLOW_JUMP_AWAY:
            way.path.registers.pc = target;
            leave(search, &way, flow == FLOW_RETURN ? CODE_RETURNS : CODE_JUMPS_AWAY);
            return;
        default:
            note_end(search, flow == FLOW_TRAP ? CODE_NEVER_RETURNS : CODE_LOST, &way);
            return;
        }
    }
}

enum code_end code_paths_follow(struct memory *memory, uintptr_t pc, bool is_caller,
                                struct registers *caller)
{
    struct search search = {.memory = memory, .instructions_left = MOST_INSTRUCTIONS};

    put_off(&search, &(struct way){.path.registers = {pc, MARKER_SP, MARKER_FP,
                                                      is_caller ? UNKNOWN_VALUE : MARKER_LINK},
                                   .calls = is_caller,
                                   .sp_at_call = MARKER_SP});
    while (search.waiting_count && search.end != CODE_RETURNS)
        follow_way(&search, take_surest(&search));
    *caller = search.caller;
    return search.end;
}

/* Between two functions lie traps, zeros or other data. */
static bool is_one_function(uintptr_t start, uintptr_t pc)
{
    struct code_path path = {.registers.pc = start};
    enum flow flow = FLOW_ON;
    uintptr_t target = 0;

    while (path.registers.pc < pc) {
        bool was_trap = flow == FLOW_TRAP;
        if (!memcmp((const void *)path.registers.pc, "\0\0\0", 4))
            return false;
        flow = instruction_follow(&path, &target);
        if (flow == FLOW_LOST || (flow == FLOW_TRAP && was_trap))
            return false;
    }
    return path.registers.pc == pc;
}

struct prologue code_paths_find_prologue(struct memory *memory, uintptr_t pc)
{
    enum { PROLOGUE_SIZE = 5 };
    static const uint8_t gap[ARCH_CODE_REACH];

    if (pc % CODE_ALIGNMENT || !memory_is_readable(memory, pc, ARCH_CODE_REACH))
        return (struct prologue){0};
    for (uintptr_t at = pc - CODE_ALIGNMENT; pc - at < LONGEST_FUNCTION; at -= CODE_ALIGNMENT) {
        if ((at + CODE_ALIGNMENT) % SMALLEST_PAGE == 0 && !memory_is_readable(memory, at, 1))
            break;
        /* Past the start of the runtime's code, another thread could unmap what we read. */
        if (at % sizeof gap == 0 && !memcmp((const void *)at, gap, sizeof gap))
            break;
        struct prologue prologue = instruction_prologue_at((const uint8_t *)at);
        if (prologue.is_found) {
            prologue.is_found = pc - at >= PROLOGUE_SIZE && is_one_function(at, pc);
            return prologue;
        }
    }
    return (struct prologue){0};
}
