/* Joins the port to KallistiOS. */
#include "gmon_dreamcast.h"

#include <kos/dbgio.h>
#include <kos/irq.h>
#include <kos/thread.h>

static irq_cb_t earlier_timer_handler;
static irq_cb_t earlier_trap_handler;

static void on_timer(irq_t code, irq_context_t *context, void *data)
{
    (void)code;
    (void)data;
    gmon_dreamcast_tick(context->pc, context->pr);
}

static void take_interrupt(void)
{
    earlier_timer_handler = irq_get_handler(EXC_TMU1_TUNI1);
    irq_set_handler(EXC_TMU1_TUNI1, on_timer, NULL);
}

static void give_back_interrupt(void)
{
    irq_set_handler(EXC_TMU1_TUNI1, earlier_timer_handler.hdl, earlier_timer_handler.data);
}

/* Linking with kos-cc -pg brings in libgprof, whose handler goes on counting for itself. */
static void on_trap(irq_t code, irq_context_t *context, void *data)
{
    uint32_t next_pc = gmon_dreamcast_trap(context->pc, context->pr);

    (void)data;
    if (earlier_trap_handler.hdl)
        earlier_trap_handler.hdl(code, context, earlier_trap_handler.data);
    context->pc = next_pc;
}

/* Before the program's constructors, and never given back: with no handler, a function built with
 * -pg would run the data that follows its trapa. libgprof has started by now. */
__attribute__((constructor(101))) static void take_trap(void)
{
    earlier_trap_handler = irq_get_handler(IRQ_TRAP_CODE(GMON_DREAMCAST_TRAP));
    irq_set_handler(IRQ_TRAP_CODE(GMON_DREAMCAST_TRAP), on_trap, NULL);
}

static void print(const char *line)
{
    dbgio_write_str(line);
}

static uint32_t thread_id(void)
{
    return thd_current ? (uint32_t)thd_get_id(thd_current) : 0;
}

static const char *thread_name(void)
{
    return thd_current ? thd_get_label(thd_current) : NULL;
}

const struct gmon_dreamcast_kernel gmon_dreamcast_kernel = {
    .take_interrupt = take_interrupt,
    .give_back_interrupt = give_back_interrupt,
    .files = &gmon_posix_files,
    .console = print,
    .thread_id = thread_id,
    .thread_name = thread_name,
};
