#ifndef GMON_STACK_WORDS_H
#define GMON_STACK_WORDS_H

#include "arm_calls.h"

enum { PAGE_SIZE = 4096, LARGEST_IMAGE = 16 << 20 };

/* Embox's linker script has these. */
extern const char _text_vma[] __attribute__((weak)), _text_len[] __attribute__((weak));

GMON_ALWAYS_INLINE void gmon_port_learn_code(void)
{
}

GMON_ALWAYS_INLINE bool gmon_port_may_return_to(uint32_t word)
{
    uint32_t own = GMON_ADDRESS_OF(gmon_unattributed);

    if (_text_len)
        return word - ((uint32_t)(uintptr_t)_text_vma + 8) <= (uint32_t)(uintptr_t)_text_len - 8 &&
               gmon_follows_arm_call(word);
    return word >= PAGE_SIZE && word < (uint32_t)(uintptr_t)&gmon_profiler &&
           word - own + LARGEST_IMAGE < 2 * LARGEST_IMAGE && (word & 3) != 2;
}

/* The next page may not be mapped. */
GMON_ALWAYS_INLINE uint32_t gmon_port_stack_limit(uint32_t sp)
{
    return (sp + PAGE_SIZE - 1) & -(uint32_t)PAGE_SIZE;
}

#endif
