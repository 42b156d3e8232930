/* Tells the profiler about FreeRTOS's tasks:
 *
 *     gmon_setup(&(struct gmon_settings){.buffer = ..., GMON_FREERTOS_TASKS});
 *
 * It needs INCLUDE_xTaskGetCurrentTaskHandle. Its calls only read, so the timer's priority may be
 * above configMAX_SYSCALL_INTERRUPT_PRIORITY. */
#ifndef GMON_FREERTOS_TASKS_H
#define GMON_FREERTOS_TASKS_H

#include <FreeRTOS.h>
#include <gmon_cortex_m.h>
#include <task.h>

#define GMON_FREERTOS_TASKS                                                                        \
    .thread_id = gmon_task_id_, .thread_name = gmon_task_name_, .stack_end = gmon_task_stack_end_

#define GMON_IN_INTERRUPT_                                                                         \
    __attribute__((no_instrument_function, no_profile_instrument_function, unused)) static

/* Null before the scheduler starts, and while a handler is what was interrupted. */
GMON_IN_INTERRUPT_ TaskHandle_t gmon_task_(void)
{
    const uint32_t is_only_handler = *(volatile uint32_t *)0xe000ed04 & 1U << 11;
    uint32_t exception;
    uint32_t task_sp;

    __asm__ volatile("mrs %0, ipsr\n\tmrs %1, psp" : "=r"(exception), "=r"(task_sp));
#if __ARM_ARCH_ISA_THUMB == 1 /* which does not tell */
    exception = 0;
#endif
    return !task_sp || (exception && !is_only_handler) ? NULL : xTaskGetCurrentTaskHandle();
}

GMON_IN_INTERRUPT_ uint32_t gmon_task_id_(void)
{
    return (uint32_t)(uintptr_t)gmon_task_();
}

GMON_IN_INTERRUPT_ const char *gmon_task_name_(void)
{
    TaskHandle_t task = gmon_task_();

    return task ? pcTaskGetName(task) : "[no task]";
}

/* FreeRTOS does not always keep it. But xTaskCreate puts a task's own record just above its stack,
 * and an address that is not near the stack is ignored. */
GMON_IN_INTERRUPT_ const void *gmon_task_stack_end_(void)
{
    return gmon_task_();
}

#endif
