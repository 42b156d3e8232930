#include "symbols/link_register.h"

#include "hits.h"
#include "symbols/demangle.h"
#include "symbols/elf_tables.h"

#include <string.h>

enum { IS_LEAF = 1, MAY_CALL };

/* Zeros, which are no call on any of these machines, if the file has no such code. */
static guint32 code_at(const struct binary *binary, guint32 address, unsigned size)
{
    const guint8 *bytes = elf_code_at(binary, address, size);

    return bytes ? (guint32)elf_number(bytes, size, binary->big_endian) : 0;
}

static guint32 extend_sign(guint32 value, unsigned bits)
{
    guint32 sign = 1U << (bits - 1);

    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static bool is_thumb_call(guint32 first, guint32 second)
{
    return (first & 0xf800) == 0xf000 && (second & 0xc000) == 0xc000;
}

static bool is_arm_call(guint32 word)
{
    return (word & 0x0f000000) == 0x0b000000 && word >> 28 != 0xf;
}

/* Of the direct call that returns to `link`, or 0. */
static guint32 arm_call_target(const struct binary *binary, guint32 link)
{
    guint32 next = link & ~1U;

    if (next == link) {
        guint32 word = code_at(binary, next - 4, 4);
        return is_arm_call(word) ? next + 4 + 4 * extend_sign(word, 24) : 0;
    }
    guint32 first = code_at(binary, next - 4, 2);
    guint32 second = code_at(binary, next - 2, 2);
    guint32 sign = first >> 10 & 1;
    guint32 offset = sign << 23 | (~(second >> 13 ^ sign) & 1) << 22 |
                     (~(second >> 11 ^ sign) & 1) << 21 | (first & 0x3ff) << 11 | (second & 0x7ff);
    return is_thumb_call(first, second) ? next + 2 * extend_sign(offset, 24) : 0;
}

/* Any pattern, in either instruction set, that saves lr or calls. One that is really data or half
 * of another instruction only costs a caller. */
static bool arm_may_change_link(guint32 first, guint32 second)
{
    guint32 word = second << 16 | first;

    return (first & 0xff00) == 0xb500 || (first & 0xff87) == 0x4780 ||
           (first == 0xe92d && second & 0x4000) || (first == 0xf84d && second >> 12 == 0xe) ||
           is_thumb_call(first, second) || (word & 0x0fff4000) == 0x092d4000 ||
           word == 0xe52de004 || word >> 24 == 0xeb || (word & 0x0ffffff0) == 0x012fff30;
}

static bool arm_is_leaf(struct binary *binary, const struct range *function)
{
    gsize size = function->end - function->start;

    if (!binary->leaves)
        binary->leaves = g_hash_table_new(NULL, NULL);
    guint answer = GPOINTER_TO_UINT(g_hash_table_lookup(binary->leaves, function));
    if (!answer) {
        const guint8 *code = elf_code_at(binary, function->start, size);
        answer = code ? IS_LEAF : MAY_CALL;
        for (gsize at = 0; answer == IS_LEAF && at + 4 <= size; at += 2)
            if (arm_may_change_link((guint32)elf_number(code + at, 2, binary->big_endian),
                                    (guint32)elf_number(code + at + 2, 2, binary->big_endian)))
                answer = MAY_CALL;
        g_hash_table_insert(binary->leaves, (gpointer)function, GUINT_TO_POINTER(answer));
    }
    return answer == IS_LEAF;
}

/* jal, jalr, or a branch that links. */
static bool is_mips_call(guint32 word)
{
    return word >> 26 == 3 || (word & 0xfc00003f) == 9 || (word & 0xfc1c0000) == 0x04100000;
}

/* bsr, bsrf or jsr. */
static bool is_sh_call(guint32 half)
{
    return half >> 12 == 0xb || (half & 0xf0ff) == 0x0003 || (half & 0xf0ff) == 0x400b;
}

/* brsl, brasl or bisl, into register 0. */
static bool is_spu_call(guint32 word)
{
    return !(word & 0x7f) && (word >> 23 == 0x66 || word >> 23 == 0x62 || word >> 21 == 0x1a9);
}

static bool are_one_function(const struct range *a, const struct range *b)
{
    g_autofree char *first = symbol_fold(a->value);
    g_autofree char *second = symbol_fold(b->value);

    return !strcmp(first, second);
}

/* Most machines return through the register, which leaves it pointing into the function itself. ARM
 * returns by popping the program counter, which leaves it pointing into a callee. */
bool link_register_is_caller(struct binary *binary, guint32 pc, guint32 link)
{
    const struct range *callee = binary_find_symbol(binary, pc);
    const struct range *caller = binary_find_symbol(binary, gmon_hit_call_site(link));

    if (!callee || !caller || are_one_function(callee, caller))
        return false;
    switch (binary->machine) {
    case EM_ARM:
        return (callee->start && arm_call_target(binary, link) == callee->start) ||
               arm_is_leaf(binary, callee);
    case EM_MIPS:
        return is_mips_call(code_at(binary, link - 8, 4));
    case EM_SH:
        return is_sh_call(code_at(binary, link - 4, 2));
    case EM_SPU:
        return is_spu_call(code_at(binary, link - 4, 4));
    default:
        return false;
    }
}
