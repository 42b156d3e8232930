/* All that is particular to aarch64. arch.h says what each name means. */
#include <sys/prctl.h>
#include <sys/syscall.h>

#define ARCH_LIBUNWIND "libunwind-aarch64.so.8"
#define ARCH_ELF_MACHINE EM_AARCH64
#define ARCH_AUDIT AUDIT_ARCH_AARCH64
#define ARCH_UNW_PC UNW_AARCH64_PC
#define ARCH_UNW_SP UNW_AARCH64_SP
#define ARCH_UNW_FP UNW_AARCH64_X29
#define ARCH_UNW_LINK UNW_AARCH64_X30

enum {
    ARCH_HAS_LINK_REGISTER = 1,
    ARCH_RED_ZONE = 0,
    ARCH_SMALLEST_SIGNAL_STACK = 5120,
    ARCH_CONTEXT_FLAGS = SA_SIGINFO,
    ARCH_RESTORER_FLAG = 0,
    ARCH_SIGRETURN_CONTEXT = sizeof(siginfo_t),
};

#define arch_restorer NULL

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline uint64_t arch_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline uint64_t arch_ticks_in_a_short_sleep(void)
{
    uint64_t per_second;
    __asm__("mrs %0, cntfrq_el0" : "=r"(per_second));
    return per_second >> 15;
}

static inline void arch_relax(void)
{
    __asm__ volatile("isb");
}

/* Go has a register of its own here. */
static inline bool arch_has_libcs_tls(void)
{
    return true;
}

static inline bool arch_context_register(const mcontext_t *context, int number, uintptr_t *value)
{
    if (number < 0 || number > 32)
        return false;
    *value = number == 32 ? context->pc : number == 31 ? context->sp : context->regs[number];
    return true;
}

static inline struct registers arch_registers(const mcontext_t *context)
{
    return (struct registers){context->pc, context->sp, context->regs[29], context->regs[30]};
}

static inline struct system_call arch_system_call(const mcontext_t *context)
{
    const uint32_t supervisor_call = 0xd4000001;
    const uint32_t *code = (const uint32_t *)context->pc;
    struct system_call call = {.has_returned = code[-1] == supervisor_call,
                               .number = (long)context->regs[8]};

    memcpy(call.arguments, context->regs, sizeof call.arguments);
    call.was_interrupted =
        call.has_returned ? call.arguments[0] == -EINTR : code[0] == supervisor_call;
    if (call.has_returned)
        call.arguments[0] = -1;
    return call;
}

static inline const ucontext_t *arch_entered_from(const mcontext_t *context, uintptr_t *signal)
{
    uintptr_t under = context->sp + ARCH_SIGRETURN_CONTEXT;

    *signal = context->regs[0];
    return context->regs[29] >= under + sizeof(ucontext_t) ? (const ucontext_t *)under : NULL;
}

static inline uintptr_t arch_code_address(uintptr_t return_address)
{
    register uintptr_t x30 __asm__("x30") = return_address;
    __asm__("hint 7" : "+r"(x30)); /* xpaclri */
    return x30;
}

static inline uint8_t arch_vector_words(void)
{
    long bytes = arch_syscall(SYS_prctl, PR_SVE_GET_VL, 0, 0, 0, 0, 0);
    return bytes > 0 ? (uint8_t)((bytes & PR_SVE_VL_LEN_MASK) / 8) : 0;
}

static inline uint32_t arch_instruction(const uint8_t *code, ptrdiff_t index)
{
    uint32_t instruction;
    memcpy(&instruction, code + 4 * index, sizeof instruction);
    return instruction;
}

static inline bool arch_is_sigreturn(const uint8_t *code)
{
    return arch_instruction(code, 0) == 0xd2801168 && arch_instruction(code, 1) == 0xd4000001;
}

static inline bool arch_is_stub(const uint8_t *code)
{
    for (int i = 0; i < 4; i++) /* add x16, x16, #slot; br x17 */
        if (arch_instruction(code, i) == 0xd61f0220 &&
            (arch_instruction(code, i - 1) & 0xffc003ff) == 0x91000210)
            return true;
    return false;
}

static inline void arch_call_on_stack(void (*function)(void *), void *argument, void *top)
{
    register void *x0 __asm__("x0") = argument;
    register void (*x1)(void *) __asm__("x1") = function;
    register void *x2 __asm__("x2") = top;
    __asm__ volatile("mov x19, sp; mov sp, x2; blr x1; mov sp, x19"
                     : "+r"(x0), "+r"(x1), "+r"(x2)
                     :
                     : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
                       "x15", "x16", "x17", "x18", "x19", "x30", "v0", "v1", "v2", "v3", "v4", "v5",
                       "v6", "v7", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24",
                       "v25", "v26", "v27", "v28", "v29", "v30", "v31", "cc", "memory");
}

static inline char *arch_signal_frame(const struct delivery *delivery)
{
    return (char *)delivery->info;
}

static inline _Noreturn void arch_enter_handler(const struct delivery *delivery, ptrdiff_t shift)
{
    ucontext_t *context = (void *)((char *)delivery->context + shift);

    for (struct _aarch64_ctx *record = (void *)context->uc_mcontext.__reserved; record->magic;
         record = (void *)((char *)record + record->size))
        if (record->magic == EXTRA_MAGIC)
            ((struct extra_context *)record)->datap += (uint64_t)shift;

    char *const *frame_record = delivery->handler_frame;
    register long x0 __asm__("x0") = delivery->signal;
    register void *x1 __asm__("x1") = arch_signal_frame(delivery) + shift;
    register void *x2 __asm__("x2") = context;
    register void *x3 __asm__("x3") = frame_record[0] + shift;
    register void *x4 __asm__("x4") = delivery->return_address;
    register signal_handler x16 __asm__("x16") = delivery->handler;
    __asm__ volatile("mov x29, x3; mov x30, x4; mov sp, x1; br x16"
                     :
                     : "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x16)
                     : "memory");
    __builtin_unreachable();
}
