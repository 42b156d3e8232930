#include "process/signal_stack.h"

#include "process/host_memory.h"
#include "process/profiling_stage.h"
#include "process/run.h"
#include "process/thread_memory.h"

#include <limits.h>
#include <sys/mman.h>

#include "os/signal_safe.h"

#define AUTODISARM INT_MIN /* SS_AUTODISARM, which libc does not name */

enum { FRAME_ALIGNMENT = 64, SPARE_STACKS = 8, SPARE_STACK_SIZE = 64 << 10 };

static _Atomic signal_handler host_handlers[NSIG];
static atomic_int added_flags[NSIG];

/* Go finds our stack with a raw system call, and expects all handlers to run on it. */
static atomic_bool host_may_be_go;

bool signal_stack_install(struct thread *thread)
{
    return !thread->signal_stack.ss_size ||
           SYS(sigaltstack, &thread->signal_stack, &thread->host_signal_stack) == 0;
}

bool signal_stack_remove(struct thread *thread)
{
    return !thread->signal_stack.ss_size || SYS(sigaltstack, &thread->host_signal_stack, NULL) == 0;
}

SELDOM static void call_on_spare(void (*function)(void *), void *argument)
{
    static _Atomic(char *) spares[SPARE_STACKS];
    char *stack = NULL;

    for (size_t i = 0; i < SPARE_STACKS && !stack; i++)
        stack = atomic_exchange(&spares[i], NULL);
    stack = stack ?: sys_allocate(SPARE_STACK_SIZE);
    if (stack)
        arch_call_on_stack(function, argument, stack + SPARE_STACK_SIZE);
    for (size_t i = 0; i < SPARE_STACKS && stack; i++)
        stack = atomic_exchange(&spares[i], stack);
    if (stack)
        SYS(munmap, stack, SPARE_STACK_SIZE);
}

/* Ours may be small or missing, or the host may have replaced it with a raw system call. */
void signal_stack_call_with_room(void (*function)(void *), void *argument)
{
    const stack_t *ours = &this_thread->signal_stack;

    if (ours->ss_size == ROOMY_STACK_SIZE &&
        signal_stack_holds(ours, (uintptr_t)__builtin_frame_address(0)))
        function(argument);
    else
        call_on_spare(function, argument);
}

static bool is_on(const stack_t *stack, uintptr_t sp)
{
    return !(stack->ss_flags & AUTODISARM) && signal_stack_holds(stack, sp);
}

bool signal_stack_is_on_hosts(void)
{
    return this_thread && signal_stack_holds(&this_thread->host_signal_stack,
                                             (uintptr_t)__builtin_frame_address(0));
}

static long check_stack(const stack_t *stack)
{
    int mode = stack->ss_flags & ~AUTODISARM;

    if (mode && mode != SS_DISABLE && mode != SS_ONSTACK)
        return -EINVAL;
    return mode != SS_DISABLE && stack->ss_size < ARCH_SMALLEST_SIGNAL_STACK ? -ENOMEM : 0;
}

static long pretend_to_set(struct thread *thread, const stack_t *given)
{
    stack_t stack;
    long error = host_memory_read(&stack, given, sizeof stack) ? check_stack(&stack) : -EFAULT;

    if (error)
        return error;
    signal_bits mask = sys_block_signals();
    thread->host_signal_stack = stack.ss_flags & SS_DISABLE ? (stack_t){0} : stack;
    thread->host_signal_stack.ss_flags = stack.ss_flags & ~SS_ONSTACK;
    sys_restore_signals(mask);
    return 0;
}

/* The kernel is asked to write to `old` only to see whether it can. */
static long pretend(struct thread *thread, const stack_t *stack, stack_t *old)
{
    long error = stack ? pretend_to_set(thread, stack) : 0;

    return !error && old && SYS(sigaltstack, NULL, old) == -EFAULT ? -EFAULT : error;
}

/* Once we have stood down, the host's call is the only one, and its stack replaces ours. */
long signal_stack_exchange(const stack_t *stack, stack_t *old)
{
    struct thread *thread = this_thread;

    if (!thread || !thread->signal_stack.ss_size || (stack && !run_is_this_process()))
        return SYS(sigaltstack, stack, old);

    stack_t before = thread->host_signal_stack;
    bool is_in_use = is_on(&before, (uintptr_t)__builtin_frame_address(0));
    if (stack && is_in_use)
        return -EPERM;
    long error = stage == RETIRED ? SYS(sigaltstack, stack, old) : pretend(thread, stack, old);
    if (!error && stack && stage == RETIRED)
        thread->signal_stack.ss_size = 0;
    before.ss_flags |= is_in_use ? SS_ONSTACK : 0;
    if (!error && old)
        *old = before;
    return error;
}

/* Where the frame would end if we had no stack of our own, or 0 to leave it on ours. */
static uintptr_t find_frame_end(const struct thread *thread, uintptr_t sp, size_t size)
{
    const stack_t *hosts = &thread->host_signal_stack;

    if (signal_stack_holds(&thread->signal_stack, sp))
        return 0;
    if (!hosts->ss_size)
        return host_may_be_go ? 0 : sp - ARCH_RED_ZONE;
    uintptr_t end = signal_stack_holds(hosts, sp) ? sp - ARCH_RED_ZONE
                                                  : (uintptr_t)hosts->ss_sp + hosts->ss_size;
    return signal_stack_holds(hosts, end - size - FRAME_ALIGNMENT) ? end : 0;
}

static THREAD_LOCAL volatile bool is_moving_frame;

/* The kernel ends a program whose stack has no room for a signal's frame. The fault that our copy
 * met will come again. */
static bool dies_for_lack_of_room(int signal)
{
    bool was_moving = is_moving_frame;

    is_moving_frame = false;
    return was_moving && signal == SIGSEGV &&
           sys_action(SIGSEGV, &(struct kernel_action){0}, NULL) == 0;
}

static void relay(int signal, siginfo_t *info, void *context)
{
    const struct delivery delivery = {signal,
                                      info,
                                      context,
                                      host_handlers[signal],
                                      __builtin_frame_address(0),
                                      __builtin_return_address(0)};
    const struct thread *thread = this_thread;
    char *frame = arch_signal_frame(&delivery);
    ptrdiff_t shift = 0;

    if (dies_for_lack_of_room(signal))
        return;
    if (!arch_is_sigreturn(delivery.return_address)) { /* a sanitizer, say, and not the kernel */
        delivery.handler(signal, info, context);
        return;
    }
    if (thread && signal_stack_holds(&thread->signal_stack, (uintptr_t)frame)) {
        char *top = (char *)thread->signal_stack.ss_sp + thread->signal_stack.ss_size;
        size_t size = (size_t)(top - frame);
        uintptr_t end =
            find_frame_end(thread, arch_registers(&delivery.context->uc_mcontext).sp, size);
        if (end) {
            shift = (ptrdiff_t)(end / FRAME_ALIGNMENT * FRAME_ALIGNMENT - (uintptr_t)top);
            is_moving_frame = true;
            atomic_signal_fence(memory_order_seq_cst);
            memcpy(frame + shift, frame, size);
            atomic_signal_fence(memory_order_seq_cst);
            is_moving_frame = false;
        }
    }
    arch_enter_handler(&delivery, shift);
}

static bool needs_relay(const struct sigaction *action)
{
    return action && action->sa_flags & SA_ONSTACK && action->sa_handler != SIG_DFL &&
           action->sa_handler != SIG_IGN && action->sa_sigaction != relay && run_is_this_process();
}

static bool looks_like_go(const struct sigaction *action)
{
    const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;

    return (action->sa_flags & flags) == flags && sigismember(&action->sa_mask, SIGKILL) &&
           sigismember(&action->sa_mask, NSIG - 1);
}

int signal_stack_set_action(__typeof__(&sigaction) next, int signal, const struct sigaction *action,
                            struct sigaction *old)
{
    signal_handler previous_handler = host_handlers[signal];
    int previous_added = added_flags[signal];
    struct sigaction relayed;

    if (needs_relay(action)) {
        if (looks_like_go(action))
            host_may_be_go = true;
        host_handlers[signal] = action->sa_sigaction;
        added_flags[signal] = ARCH_CONTEXT_FLAGS & ~action->sa_flags;
        relayed = *action;
        relayed.sa_sigaction = relay;
        relayed.sa_flags |= ARCH_CONTEXT_FLAGS;
        action = &relayed;
    }
    int result = next(signal, action, old);
    if (result == 0 && old && old->sa_sigaction == relay) {
        old->sa_sigaction = previous_handler;
        old->sa_flags &= ~previous_added;
    }
    return result;
}

signal_handler signal_stack_host_handler(int signal, signal_handler reported)
{
    return reported == relay ? host_handlers[signal] : reported;
}

void signal_stack_adopt_handler(int signal)
{
    struct kernel_action action = {0};

    if (sys_action(signal, NULL, &action) != 0 ||
        !needs_relay(
            &(struct sigaction){.sa_sigaction = action.handler, .sa_flags = (int)action.flags}))
        return;
    host_handlers[signal] = action.handler;
    added_flags[signal] = ARCH_CONTEXT_FLAGS & ~(int)action.flags;
    action.handler = relay;
    action.flags |= ARCH_CONTEXT_FLAGS;
    sys_action(signal, &action, NULL);
}
