/* The timer and UART of QEMU's Malta or of GXemul's test machine, in the place of the SDK's
 * adapter. */
#include "profiler.h"

#define UART ((volatile uint8_t *)0xb80003f8)
#define READ_REGISTER(number, value)                                                               \
    __asm__ volatile("mfc0 %0, $" #number : "=r"(value) : : "memory")
#define WRITE_REGISTER(number, value)                                                              \
    __asm__ volatile("mtc0 %0, $" #number : : "r"(value) : "memory")

#ifdef GXEMUL
#define COUNT_HZ 100000000
#else
#define COUNT_HZ 160000000
#endif

enum { LINE_STATUS = 5, IS_READY = 0x20 };

void board_print(const char *line);
void board_interrupt(uint32_t pc, uint32_t link, uint32_t sp, uint32_t frame_pointer);

unsigned board_wrong_pc_period;
bool board_timer_is_on;
bool board_has_own_vector;

void board_print(const char *line)
{
    for (; *line; line++) {
#ifdef GXEMUL
        *(volatile uint8_t *)0xb0000000 = (uint8_t)*line;
#else
        while (!(UART[LINE_STATUS] & IS_READY))
            continue;
        UART[0] = (uint8_t)*line;
#endif
    }
}

uint32_t gmon_port_mask(void)
{
    uint32_t status;

    READ_REGISTER(12, status);
    WRITE_REGISTER(12, status & ~1U);
    return status;
}

void gmon_port_unmask(uint32_t before)
{
    WRITE_REGISTER(12, before);
}

uint64_t gmon_port_ticks(void)
{
    uint32_t count;

    READ_REGISTER(9, count);
    return count;
}

static void interrupt_after(uint32_t ticks)
{
    WRITE_REGISTER(11, (uint32_t)gmon_port_ticks() + ticks);
}

/* Passes only the pc, as the SDK's alarm does, unless the program is to have a vector of its own.
 */
void board_interrupt(uint32_t pc, uint32_t link, uint32_t sp, uint32_t frame_pointer)
{
    static unsigned ticks;
    const struct gmon_registers at = {pc, link, sp, {frame_pointer, 0}};
    uint32_t start = (uint32_t)gmon_port_ticks();

    if (board_wrong_pc_period && ++ticks % board_wrong_pc_period == 0)
        pc = ticks & 4;
    if (!board_timer_is_on)
        interrupt_after(~0U >> 1);
    else if (board_has_own_vector)
        WRITE_REGISTER(11, start + gmon_ps2_interrupt(&at, 0));
    else
        interrupt_after(gmon_ps2_tick(pc, 0));
}

int gmon_port_start_timer(void)
{
    board_timer_is_on = true;
    interrupt_after(gmon_next_period());
    return 0;
}

void gmon_port_stop_timer(void)
{
    board_timer_is_on = false;
}

/* A file goes over the UART, as a line with its name and its bytes in hex. */
static bool open_file(const char *path, bool append)
{
    board_print(append ? "append " : "create ");
    board_print(path);
    board_print(" ");
    return true;
}

static bool write_file(const void *bytes, size_t size)
{
    for (const uint8_t *next = bytes; size; size--, next++)
        board_print((char[]){"0123456789abcdef"[*next >> 4], "0123456789abcdef"[*next & 15], 0});
    return true;
}

static bool close_file(void)
{
    board_print("\n");
    return true;
}

const struct gmon_files board_files = {open_file, write_file, close_file, false};

void gmon_port_defaults(struct gmon_settings *settings)
{
    settings->timer_hz = COUNT_HZ;
    settings->console = board_print;
}
