/* What is the DS's own. Interrupts come through the BIOS, as on the Game Boy Advance, unless the
 * program has libnds 2, whose calico has vectors of its own and a table of handlers. */
#include "profiler.h"

#include "gmon_nds.h"

enum { BUS_HZ = 33513982, DEFAULT_RATE = 1000, VECTOR_IN_DTCM = 0x3ffc, TIMER_RUNS = 0x80 };

extern const uint32_t __excpt_vectors[] __attribute__((weak));
void irqSet(uint32_t mask, void (*handler)(void)) __attribute__((weak));

void gmon_nds_calico_handler(void);

bool gmon_nds_use_timer(unsigned number)
{
    return gmon_handheld_use_timer(number);
}

void gmon_handheld_explain(struct gmon_registers *at)
{
    at->pc = GMON_ADDRESS_OF(gmon_in_bios);
    at->link = at->sp = 0;
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    settings->rate = settings->rate ? settings->rate : DEFAULT_RATE;
    settings->console = settings->console ? settings->console : gmon_nds_debug_console;
    gmon_handheld_defaults(settings, BUS_HZ);
}

static bool has_calico(void)
{
    return __excpt_vectors && irqSet;
}

static void (*volatile *find_vector(void))(void)
{
    return has_calico() ? NULL : (void (*volatile *)(void))(gmon_nds_dtcm() + VECTOR_IN_DTCM);
}

int gmon_port_start_timer(void)
{
    uint32_t mask = gmon_port_mask();
    int error = gmon_handheld.timer->control & TIMER_RUNS ? -GMON_EBUSY
                                                          : gmon_handheld_start(find_vector());

    if (!error && has_calico())
        irqSet(gmon_handheld.interrupt_bit, gmon_nds_calico_handler);
    gmon_port_unmask(mask || !error);
    return error;
}

void gmon_port_stop_timer(void)
{
    uint32_t mask = gmon_port_mask();

    gmon_handheld_stop(find_vector());
    if (has_calico())
        irqSet(gmon_handheld.interrupt_bit, NULL);
    gmon_port_unmask(mask);
}
