/* Joins the port to KallistiOS. */
#include "gmon_dreamcast.h"

#include <dc/dcload.h>
#include <dc/fs_dcload.h>
#include <kos/dbgio.h>
#include <kos/irq.h>
#include <kos/net.h>
#include <kos/thread.h>

#pragma weak net_default_dev

static irq_cb_t earlier_timer_handler;
static irq_cb_t earlier_trap_handler;

static kthread_t *first_thread; /* which set the profiler up */
static kthread_t *stand_in;     /* whose sample is being taken, in place of the idle thread's */

static kthread_t *sampled_thread(void)
{
    return stand_in ? stand_in : thd_current;
}

static int find_first_thread(kthread_t *thread, void *data)
{
    (void)data;
    return thread == first_thread && thread->state != STATE_FINISHED;
}

/* Idle time is shown where the main thread waits. thd_each takes no lock. */
static void on_timer(irq_t code, irq_context_t *context, void *data)
{
    (void)code;
    (void)data;
    if (thd_current == thd_get_idle() && thd_each(find_first_thread, NULL)) {
        stand_in = first_thread;
        context = &stand_in->context;
    }
    const struct gmon_registers at = {context->pc, context->pr, context->r[15], {context->r[14]}};
    gmon_dreamcast_interrupt(&at, stand_in);
    stand_in = NULL;
}

static void take_interrupt(void)
{
    first_thread = thd_current;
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
    return sampled_thread() ? (uint32_t)thd_get_id(sampled_thread()) : 0;
}

static const char *thread_name(void)
{
    return sampled_thread() ? thd_get_label(sampled_thread()) : NULL;
}

static const void *stack_end(void)
{
    const kthread_t *thread = sampled_thread();

    return thread && thread->stack ? (const char *)thread->stack + thread->stack_size : NULL;
}

/* Straight to dcload, since the file system takes locks and memory. */
static uint32_t host_file;

/* KallistiOS's own network stack takes the adapter away from dcload. */
static bool can_reach_dcload(void)
{
    bool has_network = &net_default_dev && net_default_dev;

    return dcload_type == DCLOAD_TYPE_SER || (dcload_type == DCLOAD_TYPE_IP && !has_network);
}

static bool open_by_dcload(const char *path, bool append)
{
    enum { CREATE_FOR_WRITING = 0x0201, APPEND = 0x0008, TRUNCATE = 0x0400 };
    bool is_on_host = path[0] == '/' && path[1] == 'p' && path[2] == 'c' && path[3] == '/';
    int handle =
        is_on_host && can_reach_dcload()
            ? dcload_open(path + 3, CREATE_FOR_WRITING | (append ? APPEND : TRUNCATE), 0644)
            : -1;

    host_file = (uint32_t)handle;
    return handle >= 0;
}

static bool write_by_dcload(const void *bytes, size_t size)
{
    return dcload_write(host_file, bytes, size) == (ssize_t)size;
}

static bool close_by_dcload(void)
{
    return dcload_close(host_file) == 0;
}

static const struct gmon_files dcload_files = {open_by_dcload, write_by_dcload, close_by_dcload,
                                               false};

const struct gmon_dreamcast_kernel gmon_dreamcast_kernel = {
    .take_interrupt = take_interrupt,
    .give_back_interrupt = give_back_interrupt,
    .files = &gmon_posix_files,
    .console = print,
    .thread_id = thread_id,
    .thread_name = thread_name,
    .stack_end = stack_end,
    .interrupt_files = &dcload_files,
};
