/* Text goes to the boot ROM's UART, on the first EXI channel, which Dolphin logs. */
#include "workload.h"

#define EXI ((volatile uint32_t *)0xcc006800)

enum { STATUS, CONTROL = 3, DATA, SELECT_ROM = 0x130, WRITE = 5 };

static void send(uint32_t word, uint32_t size)
{
    EXI[DATA] = word;
    EXI[CONTROL] = (size - 1) << 4 | WRITE;
    while (EXI[CONTROL] & 1)
        continue;
}

void board_print(const char *line)
{
    EXI[STATUS] = SELECT_ROM;
    send(0xa0010000, 4);
    for (; *line; line++)
        send((uint32_t)(*line == '\n' ? '\r' : *line) << 24, 1);
    EXI[STATUS] = 0;
}

#ifdef EXAMPLE /* which counts on libogc for a console */
int __real_gmon_setup(const struct gmon_settings *settings);
int __wrap_gmon_setup(const struct gmon_settings *settings);

int __wrap_gmon_setup(const struct gmon_settings *settings)
{
    static struct gmon_settings own = {.console = board_print};

    own.buffer = settings->buffer;
    own.buffer_size = settings->buffer_size;
    return __real_gmon_setup(&own);
}
#else
int main(void)
{
    static struct gmon_settings settings = {.console = board_print};

    return workload_run(&settings, "gmon.out");
}
#endif
