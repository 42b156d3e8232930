/* Has unwind tables that lead far away, to null, in a circle and into an endless loop.
 * expect: far_away=150 to_null=150 in_place=150 endless=150 */
#include "host.h"
#define LIAR(name, directive)                                                                      \
    __attribute__((noipa)) void name(void)                                                         \
    {                                                                                              \
        __asm__ volatile(".cfi_remember_state; " directive);                                       \
        for (volatile int i = 0; i < 1000000; i++)                                                 \
            ;                                                                                      \
        __asm__ volatile(".cfi_restore_state");                                                    \
    }
LIAR(far_away, ".cfi_def_cfa_offset 0x7000000; .cfi_offset 30, -8")
LIAR(to_null, ".cfi_escape 0x0f, 2, 0x30, 0x06")
LIAR(in_place, ".cfi_def_cfa_offset 0; .cfi_same_value 16")
LIAR(endless, ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff")
int main(void)
{
    void (*const liars[])(void) = {far_away, to_null, in_place, endless};
    for (int i = 0; i < 4; i++)
        FOR_CPU_MS (150)
            liars[i]();
}
