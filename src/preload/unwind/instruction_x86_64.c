#include "unwind/instruction.h"

#include "os/signal_safe.h"

#ifdef __x86_64__

enum { WORD = sizeof(uintptr_t), SP = 4, FP = 5, NO_REGISTER = -1, MOST_PREFIXES = 4 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

/* Opcodes of later maps have these added. Vector instructions touch no register of ours. */
enum { ESCAPED = 0x100, VECTOR = 0x200 };

/* What follows each opcode: m, a ModRM byte; b, w, z and v, a number of 1, 2, up to 4 and up to 8
 * bytes; B and Z, a ModRM byte and such a number; o, an address; g, depends on the ModRM byte.
 * p is a prefix, and x is nothing that we follow. */
static const char plain_operands[] = "mmmmbzxxmmmmbzxx"
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "xxxxxxxxxxxxxxxx"
                                     "................"
                                     "xxxmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "oooo....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.xxBZx.xx.bxx"
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbzzxb...."
                                     "p.pp..gg......mm";

static const char escaped_operands[] = "mmmmx.....x.xm.B"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmxxxxmmmmmmmm"
                                       "......x.xxxxxxxx"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "BBBBmmm.xxxxmmmm"
                                       "zzzzzzzzzzzzzzzz"
                                       "mmmmmmmmmmmmmmmm"
                                       "xx.mBmxxxx.mBmmm"
                                       "mmmmmmmmmmBmmmmm"
                                       "mmBmBBBm........"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm";

struct instruction {
    const uint8_t *next;
    unsigned opcode;
    unsigned rex;
    bool is_16_bit;
    int reg;  /* the register of the ModRM byte, or the rest of the opcode */
    int rm;   /* its other operand, if that is a register */
    int base; /* or else the one register in its address */
    bool is_pc_relative;
    int64_t displacement;
    int64_t number;
};

static int64_t take_number(struct instruction *at, size_t size)
{
    uint64_t bits = 0;
    size_t unused = (64 - 8 * size) % 64;

    memcpy(&bits, at->next, size);
    at->next += size;
    return (int64_t)(bits << unused) >> unused;
}

static int extend(const struct instruction *at, int field, unsigned rex_bit)
{
    return (field & 7) + (at->rex & rex_bit ? 8 : 0);
}

static void take_modrm(struct instruction *at)
{
    int modrm = *at->next++;
    int mode = modrm >> 6;
    int base = modrm & 7;
    bool has_index = false;

    at->reg = extend(at, modrm >> 3, REX_R);
    if (mode == 3) {
        at->rm = extend(at, base, REX_B);
        return;
    }
    at->is_pc_relative = mode == 0 && base == FP;
    if (base == SP) {
        has_index = extend(at, *at->next >> 3, REX_X) != SP;
        base = *at->next++ & 7;
    }
    bool has_base = mode != 0 || base != FP;
    at->base = has_base && !has_index ? extend(at, base, REX_B) : NO_REGISTER;
    at->displacement = take_number(at, mode == 2 || !has_base ? 4 : (size_t)mode);
}

/* Returns the letter of its operands. */
static char take_opcode(struct instruction *at)
{
    for (int i = 0; i < MOST_PREFIXES && plain_operands[*at->next] == 'p'; i++)
        at->is_16_bit |= *at->next++ == 0x66;
    if (*at->next >> 4 == 4)
        at->rex = *at->next++;
    unsigned first = *at->next++;
    unsigned map = 1;

    if (first == 0xc4 || first == 0xc5 || first == 0x62) {
        map = first == 0xc5 ? 1 : *at->next & 7;
        at->next += first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3;
    } else if (first != 0x0f) {
        at->opcode = first;
        return plain_operands[first];
    } else if (*at->next == 0x38 || *at->next == 0x3a) {
        map = *at->next++ == 0x38 ? 2 : 3;
    }
    uint8_t opcode = *at->next++;
    at->opcode = first == 0x0f && map == 1 ? ESCAPED + (unsigned)opcode : VECTOR;
    if (map == 1 && (first == 0x0f || opcode < 0x78 || opcode >= 0xc0))
        return escaped_operands[opcode];
    return map == 3 ? 'B' : 'm';
}

static bool decode(struct instruction *at, const uint8_t *code)
{
    uint8_t padded[2 * ARCH_CODE_REACH] = {0}; /* data can look like an overlong instruction */

    memcpy(padded, code, ARCH_CODE_REACH);
    *at = (struct instruction){.next = padded, .rm = NO_REGISTER, .base = NO_REGISTER};
    char operands = take_opcode(at);
    size_t sized = at->is_16_bit && !(at->rex & REX_W) ? 2 : 4;

    if (operands == 'm' || operands == 'B' || operands == 'Z' || operands == 'g')
        take_modrm(at);
    if (operands == 'g' && at->reg % 8 < 2)
        operands = at->opcode & 1 ? 'z' : 'b';
    if (operands == 'b' || operands == 'B')
        at->number = take_number(at, 1);
    else if (operands == 'w')
        at->number = take_number(at, 2);
    else if (operands == 'o' || (operands == 'v' && at->rex & REX_W))
        at->number = take_number(at, WORD);
    else if (operands == 'z' || operands == 'Z' || operands == 'v')
        at->number = take_number(at, sized);
    at->next = code + (at->next - padded);
    return operands != 'x' && operands != 'p';
}

static uintptr_t *tracked(struct code_path *path, int number)
{
    return number == SP ? &path->registers.sp : number == FP ? &path->registers.fp : NULL;
}

static uintptr_t get(struct code_path *path, int number)
{
    return tracked(path, number) ? *tracked(path, number) : UNKNOWN_VALUE;
}

static void set(struct code_path *path, int number, uintptr_t value)
{
    if (tracked(path, number))
        *tracked(path, number) = value;
}

static void push(struct code_path *path, int number)
{
    path->registers.sp -= WORD;
    if (number == FP)
        code_path_save(&path->saved[0], path->registers.sp, path->registers.fp);
    else /* so that a return to a pushed address is not taken for one to the caller */
        path->saved[1] = (struct saved_word){path->registers.sp, UNKNOWN_VALUE};
}

static uintptr_t pop(struct code_path *path)
{
    path->registers.sp += WORD;
    return code_path_load(path, path->registers.sp - WORD);
}

static bool follow_stack_use(struct code_path *path, const struct instruction *at)
{
    int in_opcode = extend(at, (int)at->opcode, REX_B);

    switch (at->opcode) {
    case 0x50 ... 0x57:
        push(path, in_opcode);
        return true;
    case 0x58 ... 0x5f:
        set(path, in_opcode, pop(path));
        return true;
    case 0xff:
        if (at->reg % 8 != 6)
            return false;
        /* fall through */
    case 0x68:
    case 0x6a:
    case 0x9c:
        push(path, at->rm);
        return true;
    case 0x8f:
    case 0x9d:
        set(path, at->rm, pop(path));
        return true;
    case 0xc9: /* leave */
        path->registers.sp = path->registers.fp;
        path->registers.fp = pop(path);
        return true;
    default:
        return false;
    }
}

/* The moves and sums of whole registers that make and take down a frame. */
static bool follow_frame_change(struct code_path *path, const struct instruction *at)
{
    uintptr_t address = get(path, at->base) + (uintptr_t)at->displacement;
    bool is_sum = (at->opcode == 0x81 || at->opcode == 0x83) && (at->reg == 0 || at->reg == 5);

    if (is_sum)
        set(path, at->rm, get(path, at->rm) + (uintptr_t)(at->reg ? -at->number : at->number));
    else if (at->opcode == 0x8d)
        set(path, at->reg, address);
    else if (at->opcode == 0x8b && at->rm != NO_REGISTER)
        set(path, at->reg, get(path, at->rm));
    else if (at->opcode == 0x8b && tracked(path, at->reg))
        set(path, at->reg, code_path_load(path, address));
    else if (at->opcode == 0x89 && at->rm != NO_REGISTER)
        set(path, at->rm, get(path, at->reg));
    else if (at->opcode == 0x89 && at->reg == FP && at->base == SP)
        code_path_save(&path->saved[0], address, path->registers.fp);
    else
        return false;
    return true;
}

/* Forgets the register that any other common instruction writes. */
static void forget_result(struct code_path *path, const struct instruction *at)
{
    int written = NO_REGISTER;

    switch (at->opcode) {
    case 0x00 ... 0x37: /* arithmetic but for comparisons, of which odd ones are not on bytes */
        if (at->opcode % 8 == 1 || at->opcode % 8 == 3)
            written = at->opcode & 2 ? at->reg : at->rm;
        break;
    case 0x81:
    case 0x83:
        written = at->reg == 7 ? NO_REGISTER : at->rm;
        break;
    case 0x87:
        set(path, at->reg, UNKNOWN_VALUE);
        /* fall through */
    case 0x89:
    case 0xc7:
        written = at->rm;
        break;
    case 0x63:
    case 0x8b:
    case 0x8d:
    case ESCAPED + 0x40 ... ESCAPED + 0x4f:
        written = at->reg;
        break;
    case 0x90 ... 0x97:
    case 0xb8 ... 0xbf:
        written = extend(at, (int)at->opcode, REX_B);
        break;
    default:
        break;
    }
    set(path, written, UNKNOWN_VALUE);
}

static enum flow flow_of(const struct instruction *at)
{
    switch (at->opcode) {
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
    case ESCAPED + 0x80 ... ESCAPED + 0x8f:
        return FLOW_BRANCH;
    case 0xc2:
    case 0xc3:
        return FLOW_RETURN;
    case 0xe8:
        return FLOW_CALL;
    case 0xe9:
    case 0xeb:
        return FLOW_JUMP;
    case 0xcc:
    case 0xf4:
    case ESCAPED + 0x0b:
        return FLOW_TRAP;
    case 0xff:
        if (at->reg == 4)
            return at->is_pc_relative ? FLOW_RETURN : FLOW_JUMP_AWAY;
        return at->reg == 2 ? FLOW_CALL : FLOW_ON;
    default:
        return FLOW_ON;
    }
}

enum flow instruction_follow(struct code_path *path, uintptr_t *target)
{
    struct instruction at;

    if (!decode(&at, (const uint8_t *)path->registers.pc))
        return FLOW_LOST;
    enum flow flow = flow_of(&at);
    path->registers.pc = (uintptr_t)at.next;
    *target = path->registers.pc + (uintptr_t)at.number;
    if (flow == FLOW_RETURN || flow == FLOW_JUMP_AWAY) {
        *target = pop(path);
        path->registers.sp += (uint16_t)at.number;
    } else if (!follow_stack_use(path, &at) &&
               !(at.rex & REX_W && follow_frame_change(path, &at))) {
        forget_result(path, &at);
    }
    return flow;
}

struct prologue instruction_prologue_at(const uint8_t *code)
{
    struct instruction at = {.next = code + 4};

    if (code[0] != 0x55 || code[1] != 0x48) /* push %rbp */
        return (struct prologue){0};
    if ((code[2] == 0x81 || code[2] == 0x83) && code[3] == 0xec) /* sub $size, %rsp */
        return (struct prologue){true, (uint32_t)take_number(&at, code[2] & 2 ? 1 : 4) + 2 * WORD};
    return (struct prologue){.is_found = (code[2] == 0x89 && code[3] == 0xe5) ||
                                         (code[2] == 0x8b && code[3] == 0xec)};
}

enum call_kind instruction_call_before(const uint8_t *code)
{
    if (code[-5] == 0xe8)
        return CALL_DIRECT;
    for (int length = 2; length <= 7; length++) {
        const uint8_t *modrm = code - length + 1;
        int mode = *modrm >> 6;
        bool has_sib = mode != 3 && (*modrm & 7) == SP;
        if (code[-length] != 0xff || (*modrm & 0x38) != 0x10 || modrm + has_sib == code)
            continue;
        bool has_base = mode != 0 || (modrm[has_sib] & 7) != FP;
        if (length == 2 + has_sib + (mode == 2 || !has_base ? 4 : mode == 1))
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

#endif
