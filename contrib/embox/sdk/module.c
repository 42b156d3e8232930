/* Joins the library to Embox. */
#include "gmon_embox.h"

#include <arm/exception.h>
#include <debug/symbol.h>
#include <drivers/common/memory.h>
#include <embox/unit.h>
#include <errno.h>
#include <framework/mod/options.h>
#include <kernel/irq.h>
#include <kernel/printk.h>
#include <kernel/task.h>
#include <kernel/thread.h>
#include <kernel/thread/thread_stack.h>
#include <lib/libds/array.h>
#include <stdio.h>
#include <string.h>

#define SAMPLE_TIMER OPTION_GET(NUMBER, sample_timer)
#define TIMER_SIZE 0x20

typedef void (*function_hook)(void *function, void *call_site);

bool gmon_module_interrupt(const excpt_context_t *context);

EMBOX_UNIT_INIT(set_up);
PERIPH_MEMORY_DEFINE(gmon_sample_timer, SAMPLE_TIMER, TIMER_SIZE);
ARRAY_SPREAD_DECLARE(function_hook, __cyg_handler_enter_array);
ARRAY_SPREAD_DECLARE(function_hook, __cyg_handler_exit_array);
ARRAY_SPREAD_ADD(__cyg_handler_enter_array, gmon_embox_enter);
ARRAY_SPREAD_ADD(__cyg_handler_exit_array, gmon_embox_exit);

static struct gmon_registers interrupted;

/* irq_entry.S calls it ahead of Embox, which never sees an interrupt that was ours. */
bool gmon_module_interrupt(const excpt_context_t *context)
{
    const pt_regs_t *saved = &context->ptregs;

    interrupted =
        (struct gmon_registers){saved->pc, saved->lr, saved->sp, {saved->r[7], saved->r[11]}};
    return gmon_embox_serve(&interrupted);
}

/* For a timer that expired just after another interrupt had passed the check above. */
static irq_return_t on_late_timer(unsigned int irq, void *device)
{
    (void)irq;
    (void)device;
    return gmon_embox_serve(&interrupted) ? IRQ_HANDLED : IRQ_NONE;
}

static uint32_t thread_id(void)
{
    return (uint32_t)thread_self()->id;
}

static const char *thread_name(void)
{
    const struct task *task = thread_self()->task;
    const char *name = task ? task_get_name(task) : "";

    return *name ? name : NULL;
}

static const void *stack_end(void)
{
    struct thread *thread = thread_self();

    return (const char *)thread_stack_get(thread) + thread_stack_get_size(thread);
}

static void print_line(const char *line)
{
    printf("%s", line);
}

static const char *take_file_error(void)
{
    int error = errno;

    errno = 0;
    if (error == ENOSPC) /* Embox gives it for any file that it cannot create */
        return "the folder is missing, read-only or full";
    return error ? strerror(error) : NULL;
}

static const char *function_name(void *function)
{
    const struct symbol *symbol = symbol_lookup(function);

    return symbol ? symbol->name : NULL;
}

static uint64_t buffer[OPTION_GET(NUMBER, buffer_size) / sizeof(uint64_t)];

static const struct gmon_embox embox = {
    .settings = {.buffer = buffer,
                 .buffer_size = sizeof buffer,
                 .rate = OPTION_GET(NUMBER, rate),
                 .timer_hz = OPTION_GET(NUMBER, timer_hz),
                 .files = &gmon_posix_files,
                 .console = print_line,
                 .thread_id = thread_id,
                 .thread_name = thread_name,
                 .stack_end = stack_end},
    .sample_timer = SAMPLE_TIMER,
    .take_file_error = take_file_error,
    .function_name = function_name,
};

static int set_up(void)
{
    int error = irq_attach(OPTION_GET(NUMBER, sample_irq), on_late_timer, 0, NULL, "gmon");

    if (error)
        return error;
    if (gmon_embox_attach(&embox) != 0) /* no reason to stop the boot */
        printk("gmon: not set up; 'gmon start' says why\n");
    else if (OPTION_GET(BOOLEAN, start_at_boot))
        gmon_resume();
    return 0;
}
