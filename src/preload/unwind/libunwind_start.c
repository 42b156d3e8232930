#include "unwind/libunwind_start.h"

#include "os/message.h"
#include "unwind/stepper.h"

/* At a function's first instruction, the ABI says what its caller's registers are. */
static bool takes_known_step(bool shifts_tables)
{
    enum { RETURN_ADDRESS = 0x12340, FRAME_POINTER = 0x56780 };
    const uintptr_t stack[] = {RETURN_ADDRESS, 0};
    struct step step = {
        .memory = &(struct memory){0},
        .registers = {(uintptr_t)libunwind_start, (uintptr_t)stack, FRAME_POINTER, RETURN_ADDRESS}};

    stepper_configure(true, shifts_tables);
    return stepper_step(&step, 1) == STEP_DONE && step.registers.pc == RETURN_ADDRESS &&
           step.registers.sp == (uintptr_t)&stack[!ARCH_HAS_LINK_REGISTER] &&
           step.registers.fp == FRAME_POINTER;
}

/* Nothing in libunwind tells its version, so the step also finds which tables it takes. */
void libunwind_start(void)
{
    union libunwind_accessors accessors = {{0}};

    accessors.known = stepper_accessors();
    long error = libunwind_load(&accessors);
    if (!error && (takes_known_step(true) || takes_known_step(false)))
        return;
    stepper_configure(false, false);
    COMPLAIN(PROBLEM_UNWINDER, "cannot use " ARCH_LIBUNWIND " (Debian: libunwind8): ",
             error ? text_error(error) : "it fails a known step, which 1.3 to 1.8 pass",
             "; some stacks will be cut");
}
