/* The libc functions that timers and counters must hear of. */
#include "count/hooks.h"
#include "count/thread_counters.h"
#include "lifecycle/process_life.h"
#include "process/host_memory.h"
#include "process/signal_stack.h"
#include "source/chooser.h"
#include "source/cpu_timer.h"
#include "source/wall_timer.h"
#include "unwind/module_files.h"
#include "wrap/wrap.h"

#include "os/signal_safe.h"

/* A signal handler may be jumping out of one. */
static void abandon_waits(void)
{
    wall_waits_abandon();
    cpu_timer_release(0);
}

static void note_longjmp(long buffer)
{
    abandon_waits();
    if (count_state)
        count_jump(arch_jump_target((const void *)buffer), false);
}

static void note_context(long address)
{
    const ucontext_t *context = (const void *)address;
    signal_bits mask = 0;

    abandon_waits();
    source_prefer_thread_timers(); /* which spares each switch a checked read of its mask */
    wrap_note_set(address + (long)offsetof(ucontext_t, uc_sigmask));
    if (count_state && host_memory_read(&mask, &context->uc_sigmask, sizeof mask))
        count_jump(arch_registers(&context->uc_mcontext).sp, true);
}

BEFORE(longjmp, note_longjmp(a))
BEFORE(_longjmp, note_longjmp(a))
BEFORE(siglongjmp, note_longjmp(a))
BEFORE(setcontext, note_context(a))
BEFORE(swapcontext, note_context(b))

/* The check lets a jump go down the stack only from the kernel's alternate stack, which is ours. */
WRAPPER(__longjmp_chk)
{
    note_longjmp(a);
    return signal_stack_is_on_hosts() ? CALL_NEXT(siglongjmp) : CALL_NEXT(__longjmp_chk);
}

/* The loader's lock is held here, so no other thread unloads what the counters point to. */
static int note_unload(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void)first, (void)size, (void)unused;
    count_note_unload();
    return 1;
}

WRAPPER(dlclose)
{
    life_before_dlclose((const void *)a);
    gate_close(&unloading_gate);
    long result = CALL_NEXT(dlclose);

    gate_open(&unloading_gate);
    NEXT(dl_iterate_phdr)(note_unload, NULL);
    return result;
}
