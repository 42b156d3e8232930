/* What each file in arch/ defines.
 *
 * Callers: every folder.
 * Context: any, signal handlers included.
 * Holding: nothing.
 *
 * ARCH_LIBUNWIND, ARCH_UNW_*  libunwind's soname and its numbers for our registers
 * ARCH_CONTEXT_FLAGS          sigaction flags without which a handler is given no context
 * ARCH_SIGRETURN_CONTEXT      where the context is, from the stack pointer of a signal frame
 * arch_syscall                a system call that returns -errno and leaves errno alone
 * arch_ticks                  the cycle counter
 * arch_ticks_in_a_short_sleep about as many of its ticks as make 25 us
 * arch_has_libcs_tls          false if the program has taken the thread pointer, as pure Go does
 * arch_context_register       a register of a context, by libunwind's number
 * arch_system_call            the one that a context is in or has just left; it reads code
 * arch_entered_from           the context under a handler that is yet to begin, if this is one
 * arch_code_address           a return address without its authentication bits
 * arch_vector_words           the 64-bit words in a scalable vector, or 0 if there are none
 * arch_is_*                   recognise code; they read up to ARCH_CODE_REACH bytes either side
 * arch_call_on_stack          calls a function on another stack
 * arch_signal_frame           the lowest address of what the kernel pushed for a signal
 * arch_enter_handler          jumps to a handler as the kernel would, on a copy of that frame */
#ifndef PRELOAD_ARCH_H
#define PRELOAD_ARCH_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

enum { ARCH_CODE_REACH = 16 };

struct registers {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
    uintptr_t link; /* 0 unless the frame was interrupted and the machine has one */
};

struct system_call {
    bool was_interrupted; /* as it waited: it will start again, or has given EINTR */
    bool has_returned;
    long number; /* for these two, -1 if the result has taken its place */
    long arguments[6];
};

typedef void (*signal_handler)(int, siginfo_t *, void *);

/* A signal that the kernel gave to our handler, on its way to the host's. */
struct delivery {
    int signal;
    siginfo_t *info;
    ucontext_t *context;
    signal_handler handler;
    void *handler_frame;
    void *return_address;
};

#if defined(__x86_64__)
#include "os/arch/x86_64.h"
#elif defined(__aarch64__)
#include "os/arch/aarch64.h"
#else
#error "libgmonpreload runs on x86-64 and aarch64"
#endif

#endif
