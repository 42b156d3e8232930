/* The -pg entry of sh-elf, the compiler of KallistiOS. The kernel has saved every register. */
#include "profiler.h"

#include "gmon_dreamcast.h"

/* After the trapa come two bytes of padding and a four-byte label, neither meant to be run. */
enum { SKIPPED_BYTES = 6 };

uint32_t gmon_dreamcast_trap(uint32_t pc, uint32_t pr)
{
    gmon_count_call(pr, pc + SKIPPED_BYTES);
    return pc + SKIPPED_BYTES;
}
