/* Runs the workload beside a game's own handler for the vertical blank. */
#include "workload.h"

#include <gmon_nds.h>

#define DISPLAY_STATUS (*(volatile uint16_t *)0x04000004)
#define ENABLED (*(volatile uint32_t *)0x04000210)
#define PENDING (*(volatile uint32_t *)0x04000214)
#define VECTOR (*(void (*volatile *)(void))0x02ff3ffc)

typedef void (*handler)(void);

void board_start(void);

static volatile unsigned blanks;

void board_print(const char *line)
{
    gmon_nds_debug_console(line);
}

static void on_blank(void)
{
    blanks++;
    PENDING = 1;
}

#ifdef CALICO
static handler handlers[32] = {on_blank};

void irqSet(uint32_t mask, handler function);
handler board_take_interrupt(void);

void irqSet(uint32_t mask, handler function)
{
    handlers[__builtin_ctz(mask)] = function;
}

handler board_take_interrupt(void)
{
    uint32_t pending = ENABLED & PENDING;
    int number = __builtin_ctz(pending ? pending : 1);

    PENDING = 1U << number;
    return handlers[number];
}
#endif

void board_start(void)
{
    VECTOR = on_blank;
    DISPLAY_STATUS = 8;
    ENABLED = 1;
}

#ifndef EXAMPLE
int main(void)
{
    static struct gmon_settings settings;
    int status = workload_run(&settings, "gmon.out");

    if (blanks > 100 && VECTOR == on_blank && ENABLED == 1)
        board_print("handler ok\n");
    return status;
}
#endif
