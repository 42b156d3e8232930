/* The Cortex-M port. Set `timer_hz` to the processor's clock, and `files` or `console`. */
#ifndef GMON_CORTEX_M_H
#define GMON_CORTEX_M_H

#include "gmonport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Files on the debugger's machine. With no debugger attached, using them is a hard fault. */
extern const struct gmon_files gmon_semihosting_files;

/* A `console` that writes to the SWO pin, once a probe has switched on the ITM's port 0. */
void gmon_swo_console(const char *line);

/* Any timer that counts at `timer_hz`, and counts on past its interrupt. */
struct gmon_timer {
    /* Takes back a pending interrupt, and asks for one in `ticks` from now. */
    void (*restart)(uint32_t ticks);
    uint32_t (*elapsed)(void); /* ticks since the last restart */
    void (*stop)(void);        /* and takes back a pending interrupt */
    uint32_t highest_count;    /* such as 0xffff */
};

/* A program that defines this is sampled from it, and the port leaves SysTick alone. Put
 * gmon_timer_handler in the timer's vector, or write GMON_TIMER_HANDLER(TIM2_IRQHandler). */
extern const struct gmon_timer gmon_timer;
void gmon_timer_handler(void);

#ifdef GMON_DISABLE
#define GMON_TIMER_HANDLER(name) void name(void)
#else
#define GMON_TIMER_HANDLER(name)                                                                   \
    __asm__(".pushsection .text." #name ", \"ax\", %progbits\n\t"                                  \
            ".global " #name "\n\t"                                                                \
            ".thumb_func\n" #name ":\n\t"                                                          \
            "ldr r0, =gmon_timer_handler\n\t"                                                      \
            "bx r0\n\t"                                                                            \
            ".ltorg\n\t"                                                                           \
            ".popsection")
#endif

/* Otherwise the port defines SysTick_Handler. If the firmware has one, give it this name instead.
 * It is then called at every tick. If the firmware has not started SysTick, that is `rate` times a
 * second on average, between gmon_setup and gmon_shutdown. */
void gmon_systick_hook(void);

#ifdef __cplusplus
}
#endif

#endif
