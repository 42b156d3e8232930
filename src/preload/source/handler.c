#include "source/handler.h"

#include "os/checked_memory.h"
#include "process/run.h"
#include "process/signal_stack.h"
#include "source/tick_source.h"

#include "os/signal_safe.h"

struct sample {
    struct thread *thread;
    const siginfo_t *info;
    const ucontext_t *context;
};

static _Atomic signal_handler libc_handler;
SAMPLE_DATA static struct handler_listener listener;
static THREAD_LOCAL int *errno_place; /* which spares each sample a visit to libc */

/* A signal that comes with the tick is delivered first, so we find its handler at the very first
 * instruction. The time belongs to the code that both interrupted. */
SELDOM static const mcontext_t *find_running_context(const mcontext_t *context)
{
    for (;;) {
        uintptr_t signal = 0;
        const ucontext_t *under = arch_entered_from(context, &signal);
        struct kernel_action action = {0};

        if (!under || signal >= NSIG || sys_action((int)signal, NULL, &action) != 0 ||
            (uintptr_t)action.handler != arch_registers(context).pc ||
            !memory_is_readable(&(struct memory){0}, (uintptr_t)under, sizeof *under))
            return context;
        context = &under->uc_mcontext;
    }
}

static void take_sample(void *argument)
{
    const struct sample *sample = argument;
    const mcontext_t *context = &sample->context->uc_mcontext;

    if (arch_entered_from(context, &(uintptr_t){0}))
        context = find_running_context(context);
    listener.on_tick(sample->thread, sample->info, context);
}

static void sample_this_thread(const siginfo_t *info, const ucontext_t *context)
{
    struct sample sample = {this_thread, info, context};

    if (!sample.thread) {
        listener.on_unknown_thread(); /* one was made behind our back */
    } else if (thread_try_lock(sample.thread)) {
        signal_stack_call_with_room(take_sample, &sample);
        thread_unlock(sample.thread);
    }
}

static bool is_tick(int signal, const siginfo_t *info)
{
    return signal == SIGPROF ? info->si_code == SI_KERNEL
                             : info->si_code != SI_TKILL && info->si_code != SI_USER;
}

/* Not inlined, since a compiler may use the thread pointer before it is needed. */
EVERY_SAMPLE static void handle(int signal, siginfo_t *info, void *context)
{
    errno_place = errno_place ?: &errno;
    int host_errno = *errno_place;

    if (is_tick(signal, info)) {
        sample_this_thread(info, context);
    } else if (signal == SIGPROF) { /* it was meant for the host */
        listener.on_hosts_sigprof();
        SYS(tgkill, SYS(getpid, 0), SYS(gettid, 0), SIGPROF);
    } else if (libc_handler) {
        libc_handler(signal, info, context);
    }
    *errno_place = host_errno;
}

EVERY_SAMPLE static void on_signal(int signal, siginfo_t *info, void *context)
{
    if (arch_has_libcs_tls())
        handle(signal, info, context);
}

void handler_prepare(struct handler_listener given)
{
    listener = given;
}

long handler_install(int signal)
{
    const struct kernel_action action = {
        .handler = on_signal,
        .flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | ARCH_RESTORER_FLAG,
        .restorer = arch_restorer,
        .mask = ~(signal_bits)0,
    };

    return sys_action(signal, &action, NULL);
}

long handler_install_tick_signal(void)
{
    struct kernel_action old = {0};
    long error = sys_action(TICK_SIGNAL, NULL, &old);

    if (error || old.handler == on_signal)
        return error;
    if (old.handler && (uintptr_t)old.handler != (uintptr_t)SIG_IGN)
        libc_handler = old.handler;
    return handler_install(TICK_SIGNAL);
}

bool handler_is_installed(int signal)
{
    struct kernel_action action = {0};

    return sys_action(signal, NULL, &action) == 0 && action.handler == on_signal;
}

void handler_request_tick(const struct thread *thread, uintptr_t function)
{
    siginfo_t request = {.si_signo = TICK_SIGNAL, .si_code = SI_QUEUE};

    request.si_value.sival_ptr = (void *)function;
    SYS(rt_tgsigqueueinfo, run.pid, thread->id, TICK_SIGNAL, &request);
}
