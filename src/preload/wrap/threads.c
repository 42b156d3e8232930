/* The libc functions that start threads. */
#include "lifecycle/thread_life.h"
#include "source/chooser.h"
#include "wrap/wrap.h"

#include <pthread.h>
#include <threads.h>

/* glibc keeps a thread's descriptor at the top of its stack. The last call is a tail call, so the
 * host's backtraces do not show this function. */
static void *run_thread(void *state)
{
    struct thread *thread = state;
    void *(*routine)(void *) = thread->routine;
    void *argument = thread->argument;

    thread_life_begin(thread, (uintptr_t)pthread_self());
    return routine(argument);
}

/* Short of the whole, since the descriptor and its alignment come out of it. */
static size_t trusted_stack_size(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;

    if (attributes) {
        pthread_attr_getstacksize(attributes, &size);
    } else if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &size);
        pthread_attr_destroy(&defaults);
    }
    return size / 4 * 3;
}

EXPORT int pthread_create(pthread_t *restrict id, const pthread_attr_t *restrict attributes,
                          void *(*routine)(void *), void *restrict argument)
{
    wrap_before_thread();
    struct thread *thread = thread_life_prepare(routine, argument, trusted_stack_size(attributes));
    int error = NEXT(pthread_create)(id, attributes, thread ? run_thread : routine,
                                     thread ? thread : argument);
    if (error && thread)
        thread_release(thread);
    source_keep_signal();
    return error;
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    wrap_before_thread();
    struct thread *thread =
        thread_life_prepare((void *)routine, argument, trusted_stack_size(NULL));
    int result = NEXT(thrd_create)(id, thread ? (void *)run_thread : (void *)routine,
                                   thread ? thread : argument);
    if (result != thrd_success && thread)
        thread_release(thread);
    source_keep_signal();
    return result;
}

/* libc starts the threads of SIGEV_THREAD itself, so we get in through their function. Each
 * distinct function takes a relay for good, which leaves the value free for the host. */
typedef void (*notifier)(union sigval);

#define EACH_RELAY(X)                                                                              \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

static _Atomic notifier notifiers[16];

static void notify(notifier function, union sigval value)
{
    struct thread *thread = this_thread ? NULL : thread_life_prepare((void *)function, NULL, 0);

    source_keep_signal();
    if (thread)
        thread_life_begin(thread, 0);
    function(value);
}

#define DEFINE_RELAY(index)                                                                        \
    static void relay_##index(union sigval value)                                                  \
    {                                                                                              \
        notify(notifiers[index], value);                                                           \
    }
#define NAME_RELAY(index) relay_##index,

EACH_RELAY(DEFINE_RELAY)

static notifier relay_for(notifier function)
{
    static const notifier relays[COUNT_OF(notifiers)] = {EACH_RELAY(NAME_RELAY)};

    for (size_t i = 0; i < COUNT_OF(notifiers); i++) {
        notifier found = NULL;
        if (atomic_compare_exchange_strong(&notifiers[i], &found, function) || found == function)
            return relays[i];
    }
    return function;
}

static long call_with_event(any_function next, long first, long event, long third)
{
    const struct sigevent *hosts = (const void *)event;

    if (!hosts || hosts->sigev_notify != SIGEV_THREAD)
        return next(first, event, third, 0, 0, 0);
    struct sigevent relayed = *hosts;
    relayed.sigev_notify_function = relay_for(hosts->sigev_notify_function);
    wrap_before_thread();
    long result = next(first, (long)&relayed, third, 0, 0, 0);
    source_keep_signal();
    return result;
}

/* Before glibc 2.36, dlsym would find x86-64's first version, which has another ABI. */
WRAPPER(timer_create)
{
    (void)d, (void)e, (void)f;
    return call_with_event(NEXT_VERSION("timer_create", "GLIBC_2.3.3"), a, b, c);
}

WRAPPER(mq_notify)
{
    (void)d, (void)e, (void)f;
    return call_with_event(NEXT_ANY(mq_notify), a, b, c);
}

#define STARTS_HELPER(name, version)                                                               \
    WRAPPER(name)                                                                                  \
    {                                                                                              \
        wrap_before_thread();                                                                      \
        long result = ((any_function)NEXT_VERSION(#name, version))(a, b, c, d, e, f);              \
        source_keep_signal();                                                                      \
        return result;                                                                             \
    }

STARTS_HELPER(aio_read, NULL)
STARTS_HELPER(aio_read64, NULL)
STARTS_HELPER(aio_write, NULL)
STARTS_HELPER(aio_write64, NULL)
STARTS_HELPER(aio_fsync, NULL)
STARTS_HELPER(aio_fsync64, NULL)
STARTS_HELPER(lio_listio, "GLIBC_2.4")
STARTS_HELPER(lio_listio64, "GLIBC_2.4")
STARTS_HELPER(getaddrinfo_a, NULL)
