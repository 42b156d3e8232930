#include "unwind/instruction.h"

#include "os/signal_safe.h"

#ifdef __aarch64__

enum { WORD = sizeof(uintptr_t), FP = 29, LINK = 30, SP = 31, SIZE = 4 };

static unsigned field(uint32_t bits, unsigned lowest, unsigned count)
{
    return bits >> lowest & ((1U << count) - 1);
}

static uintptr_t signed_field(uint32_t bits, unsigned lowest, unsigned count)
{
    return (uintptr_t)((int64_t)((uint64_t)bits << (64 - lowest - count)) >> (64 - count));
}

static uintptr_t *tracked(struct code_path *path, unsigned number)
{
    struct registers *now = &path->registers;

    return number == SP ? &now->sp : number == FP ? &now->fp : number == LINK ? &now->link : NULL;
}

static uintptr_t get(struct code_path *path, unsigned number)
{
    return tracked(path, number) ? *tracked(path, number) : UNKNOWN_VALUE;
}

static void set(struct code_path *path, unsigned number, uintptr_t value)
{
    if (tracked(path, number))
        *tracked(path, number) = value;
}

static void transfer(struct code_path *path, unsigned number, bool is_load, uintptr_t address)
{
    if (number != FP && number != LINK)
        return;
    if (is_load)
        set(path, number, code_path_load(path, address));
    else if (is_from_marker(address))
        code_path_save(&path->saved[number - FP], address, get(path, number));
}

static void follow_load_or_store(struct code_path *path, uint32_t bits)
{
    enum { POST_INDEX = 1, PRE_INDEX = 3 };
    bool is_pair = !field(bits, 28, 1);
    bool is_vector = field(bits, 26, 1);
    unsigned size = field(bits, 30, 2);
    unsigned base = field(bits, 5, 5);
    unsigned mode = is_pair ? field(bits, 23, 2) : field(bits, 24, 1) ? 0 : field(bits, 10, 2);
    uintptr_t offset = is_pair ? signed_field(bits, 15, 7) << (2 + (is_vector ? size : size / 2))
                       : field(bits, 24, 1) ? field(bits, 10, 12) << size
                                            : signed_field(bits, 12, 9);
    uintptr_t address = get(path, base) + (mode == POST_INDEX ? 0 : offset);
    bool is_load = field(bits, 22, is_pair ? 1 : 2);

    if (mode == POST_INDEX || mode == PRE_INDEX)
        set(path, base, get(path, base) + offset);
    if (is_vector)
        return;
    if (size != (is_pair ? 2 : 3))
        address = UNKNOWN_VALUE;
    transfer(path, field(bits, 0, 5), is_load, address);
    if (is_pair)
        transfer(path, field(bits, 10, 5), is_load, address + WORD);
}

/* Elsewhere, register 31 as a result is the one that reads as zero. */
static bool may_write_sp(uint32_t bits)
{
    return (bits & 0x3f200000) == 0x0b200000 ||                              /* add, sub */
           ((bits & 0x1f800000) == 0x12000000 && field(bits, 29, 2) != 3) || /* and, orr, eor */
           (bits & 0xffa0f000) == 0x04205000;                                /* addvl, addpl */
}

static void follow_data(struct code_path *path, uint32_t bits)
{
    unsigned result = field(bits, 0, 5);
    unsigned source = field(bits, 5, 5);
    bool is_arithmetic = field(bits, 26, 3) == 4 || field(bits, 25, 3) == 5;

    if ((bits & 0xbf800000) == 0x91000000) { /* add or sub of a number */
        uintptr_t number = field(bits, 10, 12) << 12 * field(bits, 22, 1);
        set(path, result, get(path, source) + (field(bits, 30, 1) ? -number : number));
    } else if ((bits & 0x3a000000) == 0x28000000 || (bits & 0x3b200000) == 0x38000000 ||
               (bits & 0x3b000000) == 0x39000000) {
        follow_load_or_store(path, bits);
    } else if ((bits & 0xbe800000) == 0x0c800000) { /* ld1 and its like, moving their base */
        set(path, source, UNKNOWN_VALUE);
    } else if (result == SP ? may_write_sp(bits) : is_arithmetic) {
        set(path, result, UNKNOWN_VALUE);
    }
}

struct prologue instruction_prologue_at(const uint8_t *code)
{
    uint32_t first = arch_instruction(code, 0);
    uint32_t second = arch_instruction(code, 1);
    uint32_t size = field(first, 10, 12);

    /* sub sp, sp, #size; stp x29, x30, [sp, #size - 16] */
    if ((first & 0xffc003ff) == 0xd10003ff && second == (0xa9007bfd | (size / WORD - 2) << 15))
        return (struct prologue){true, size};
    return (struct prologue){.is_found = first == 0xa9bf7bfd && second == 0x910003fd};
}

enum call_kind instruction_call_before(const uint8_t *code)
{
    uint32_t bits = arch_instruction(code, -1);

    if ((bits & 0xfc000000) == 0x94000000)
        return CALL_DIRECT;
    return (bits & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE;
}

enum flow instruction_follow(struct code_path *path, uintptr_t *target)
{
    uintptr_t pc = path->registers.pc;
    uint32_t bits = arch_instruction((const uint8_t *)pc, 0);

    path->registers.pc += SIZE;
    if (instruction_call_before((const uint8_t *)path->registers.pc)) {
        path->registers.link = UNKNOWN_VALUE;
        return FLOW_CALL;
    }
    if ((bits & 0xfc000000) == 0x14000000) {
        *target = pc + SIZE * signed_field(bits, 0, 26);
        return FLOW_JUMP;
    }
    if (bits >> 24 == 0x54 || (bits & 0x7c000000) == 0x34000000) { /* b.cond; cbz, tbz */
        *target = pc + SIZE * signed_field(bits, 5, field(bits, 25, 1) ? 14 : 19);
        return FLOW_BRANCH;
    }
    *target = path->registers.link;
    if (bits == 0xd65f03c0 || (bits | 0x400) == 0xd65f0fff || bits == 0xd61f0220)
        return FLOW_RETURN; /* ret, signed or not; a PLT stub's br x17 */
    if ((bits & 0xfefff000) == 0xd61f0000)
        return FLOW_JUMP_AWAY;
    if (bits >> 25 == 0x6b) /* a return through another register */
        return FLOW_LOST;
    if (!(bits >> 16) || (bits & 0xff80001f) == 0xd4000000) /* udf; brk, hlt */
        return FLOW_TRAP;
    follow_data(path, bits);
    return FLOW_ON;
}

#endif
