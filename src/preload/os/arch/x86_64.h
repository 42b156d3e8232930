/* All that is particular to x86-64. arch.h says what each name means. */
#define ARCH_LIBUNWIND "libunwind-x86_64.so.8"
#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_AUDIT AUDIT_ARCH_X86_64
#define ARCH_UNW_PC UNW_X86_64_RIP
#define ARCH_UNW_SP UNW_X86_64_RSP
#define ARCH_UNW_FP UNW_X86_64_RBP
#define ARCH_UNW_LINK (-1)

enum {
    ARCH_HAS_LINK_REGISTER = 0,
    ARCH_RED_ZONE = 128,
    ARCH_SMALLEST_SIGNAL_STACK = 2048,
    ARCH_CONTEXT_FLAGS = 0,
    ARCH_RESTORER_FLAG = 0x04000000,
    ARCH_SIGRETURN_CONTEXT = 0,
};

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uint64_t arch_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uint64_t arch_ticks_in_a_short_sleep(void)
{
    return 1 << 16;
}

static inline void arch_relax(void)
{
    __asm__ volatile("pause");
}

/* glibc's thread block has its own address as its first and third words. */
static inline bool arch_has_libcs_tls(void)
{
    uintptr_t first;
    uintptr_t third;

    __asm__ volatile("mov %%fs:0, %0; mov %%fs:16, %1" : "=r"(first), "=r"(third)::"memory");
    return first && first == third;
}

static inline bool arch_context_register(const mcontext_t *context, int number, uintptr_t *value)
{
    static const uint8_t in_dwarf_order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                             REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                             REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    if (number < 0 || number >= (int)sizeof in_dwarf_order)
        return false;
    *value = (uintptr_t)context->gregs[in_dwarf_order[number]];
    return true;
}

static inline struct registers arch_registers(const mcontext_t *context)
{
    return (struct registers){.pc = (uintptr_t)context->gregs[REG_RIP],
                              .sp = (uintptr_t)context->gregs[REG_RSP],
                              .fp = (uintptr_t)context->gregs[REG_RBP]};
}

/* The instruction leaves the address after it in rcx. */
static inline struct system_call arch_system_call(const mcontext_t *context)
{
    const greg_t *all = context->gregs;
    bool restarts = all[REG_RCX] == all[REG_RIP] + 2;
    bool has_returned = all[REG_RCX] == all[REG_RIP];

    if (!(restarts || has_returned) || memcmp((const char *)all[REG_RCX] - 2, "\x0f\x05", 2) != 0)
        return (struct system_call){0};
    return (struct system_call){
        restarts || all[REG_RAX] == -EINTR,
        has_returned,
        restarts ? all[REG_RAX] : -1,
        {all[REG_RDI], all[REG_RSI], all[REG_RDX], all[REG_R10], all[REG_R8], all[REG_R9]}};
}

static inline const ucontext_t *arch_entered_from(const mcontext_t *context, uintptr_t *signal)
{
    greg_t under = context->gregs[REG_RSP] + (greg_t)sizeof(void *);

    *signal = (uintptr_t)context->gregs[REG_RDI];
    return context->gregs[REG_RDX] == under ? (const ucontext_t *)under : NULL;
}

static inline uintptr_t arch_code_address(uintptr_t return_address)
{
    return return_address;
}

static inline uint8_t arch_vector_words(void)
{
    return 0;
}

static inline bool arch_is_sigreturn(const uint8_t *code)
{
    return !memcmp(code, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 9);
}

static inline bool arch_is_stub(const uint8_t *code)
{
    code += memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4; /* endbr64 */
    code += code[0] == 0xf2;                             /* bnd */
    return code[0] == 0xff && code[1] == 0x25;           /* jmp *slot(%rip) */
}

/* In x86_64_restorer.S. */
__attribute__((visibility("hidden"))) void arch_restorer(void);

static inline void arch_call_on_stack(void (*function)(void *), void *argument, void *top)
{
    __asm__ volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%1; mov %%rbx, %%rsp"
                     : "+D"(argument), "+a"(function), "+S"(top)
                     :
                     : "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                       "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}

static inline char *arch_signal_frame(const struct delivery *delivery)
{
    return (char *)delivery->context - sizeof(void *);
}

/* The calls that are left by a jump must leave the shadow stack too. With none, rdssp does nothing.
 */
__attribute__((always_inline)) static inline void
arch_unwind_shadow_stack(const void *return_address)
{
    for (;;) {
        const void *const *top = NULL;
        __asm__ volatile("rdsspq %0" : "+r"(top));
        if (!top || *top == return_address)
            return;
        __asm__ volatile("incsspq %0" : : "r"(1L));
    }
}

static inline _Noreturn void arch_enter_handler(const struct delivery *delivery, ptrdiff_t shift)
{
    ucontext_t *context = (void *)((char *)delivery->context + shift);

    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (void *)((char *)context->uc_mcontext.fpregs + shift);
    arch_unwind_shadow_stack(delivery->return_address);
    __asm__ volatile("mov %%rbx, %%rsp; jmp *%%rcx"
                     :
                     : "D"(delivery->signal), "S"((char *)delivery->info + shift), "d"(context),
                       "c"(delivery->handler), "b"(arch_signal_frame(delivery) + shift), "a"(0)
                     : "memory");
    __builtin_unreachable();
}
