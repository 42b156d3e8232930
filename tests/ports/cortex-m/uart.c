#include "mps2.h"

void board_print(const char *line)
{
    volatile uint32_t *uart = (uint32_t *)0x40004000;

    uart[2] = 1;
    for (; *line; line++) {
        while (uart[1] & 1)
            continue;
        uart[0] = (uint8_t)*line;
    }
}
