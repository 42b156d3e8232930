/* Text through the first stimulus port of the ITM, which a probe reads from the SWO pin. */
#include "profiler.h"

#include "gmon_cortex_m.h"

#ifndef GMON_ITM
#define GMON_ITM 0xe0000000
#endif

#define ITM ((volatile uint32_t *)GMON_ITM)

enum { PORT = 0, ENABLED_PORTS = 0xe00 / 4, CONTROL = 0xe80 / 4 };

/* A port that no probe has switched on is never ready. */
void gmon_swo_console(const char *line)
{
    while (*line && ITM[CONTROL] & ITM[ENABLED_PORTS] & 1)
        if (ITM[PORT])
            *(volatile uint8_t *)&ITM[PORT] = (uint8_t)*line++;
}
