#include "integrator.h"

#define UART_DATA (*(volatile uint32_t *)0x16000000)
#define INTERRUPT_ENABLE (*(volatile uint32_t *)0x14000008)
#define REFERENCE_COUNT (*(volatile uint32_t *)0x10000028)

enum { SAMPLE_IRQ = 6, REFERENCE_COUNTS_PER_MS = 24000, VFP_ENABLED = 1 << 30 };

void board_print(const char *line)
{
    while (*line)
        UART_DATA = (uint8_t)*line++;
}

void board_start(void)
{
    __asm__ volatile("mcr p10, 7, %0, c8, c0, 0" : : "r"(VFP_ENABLED));
    INTERRUPT_ENABLE = 1 << SAMPLE_IRQ;
    board_enable_interrupts();
}

void board_wait_ms(uint32_t milliseconds)
{
    uint32_t start = REFERENCE_COUNT;

    while (REFERENCE_COUNT - start < milliseconds * REFERENCE_COUNTS_PER_MS)
        for (volatile int i = 0; i < 20; i++) /* reading a device is slow to emulate */
            continue;
}
