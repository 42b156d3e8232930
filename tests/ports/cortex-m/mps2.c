/* QEMU's mps2-an385 board, under picolibc. */
#include "mps2.h"

static int run(void)
{
    struct gmon_settings settings = {.timer_hz = MPS2_HZ, .console = board_print};

#ifdef SEMIHOSTING
    settings.files = &gmon_semihosting_files;
#endif
    return workload_run(&settings, "gmon.out");
}

int main(void)
{
#ifdef PROCESS_STACK /* as a thread under an RTOS has */
    static uint64_t handler_stack[256];
    __asm__ volatile("mov r0, sp\n\tmsr psp, r0\n\tmovs r0, #2\n\tmsr control, r0\n\tisb\n\t"
                     "msr msp, %0"
                     :
                     : "r"(handler_stack + 256)
                     : "r0", "cc");
#endif
    return run();
}
