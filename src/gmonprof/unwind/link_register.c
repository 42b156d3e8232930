#include "unwind/link_register.h"

#include "symbols/demangle.h"
#include "symbols/elf_tables.h"
#include "unwind/arm.h"
#include "unwind/unwinder.h"

#include <string.h>

enum { IS_LEAF = 1, MAY_CALL };

/* Any pattern, in either instruction set, that saves lr or calls. One that is really data or half
 * of another instruction only costs a caller. */
static bool arm_may_change_link(guint32 first, guint32 second)
{
    guint32 word = second << 16 | first;

    return (first & 0xff00) == 0xb500 || (first & 0xff87) == 0x4780 ||
           (first == 0xe92d && second & 0x4000) || (first == 0xf84d && second >> 12 == 0xe) ||
           arm_is_thumb_call(first, second) || (word & 0x0fff4000) == 0x092d4000 ||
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
    case EM_PPC:
    case EM_SH:
        return unwind_find_processor(binary)->follows_call(binary, link);
    case EM_SPU:
        return is_spu_call(code_at(binary, link - 4, 4));
    default:
        return false;
    }
}
