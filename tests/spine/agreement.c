/* Preloaded with the walker's own sources, compares each stack with plain libunwind stepping. */
#define UNW_LOCAL_ONLY
#include "stepper.h"
#include "walk.h"

#include <libunwind.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/time.h>

enum { DEPTH = 128, WANTED_SAMPLES = 12000 };

static _Alignas(8) uint8_t memory[1 << 20];
static struct gmon_arena arena = {.base = memory};
static struct gmon_frame frames[DEPTH + 2];
static struct walker walker = {.most_frames = DEPTH, .frames = frames};
static unsigned samples, agreed, in_libc, in_vdso, in_stub, through_signal;

static const struct gmon_module *module_of(const struct gmon_frame *frame)
{
    return gmon_arena_at(&arena, frame->place & ~(uint32_t)GMON_PLACE_STUB_BIT);
}

/* Ours has a return address minus one, or an interrupted address itself. */
static bool agrees(ucontext_t *context)
{
    unw_cursor_t cursor;
    unsigned interrupted = 0;
    size_t depth = 0;

    unw_init_local2(&cursor, context, UNW_INIT_SIGNAL_FRAME);
    do {
        unw_word_t pc = 0;
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        if (depth == walker.depth || frames[depth].place < sizeof(struct gmon_header))
            return false;
        uint64_t behind = pc - frames[depth].address - module_of(&frames[depth])->load_bias;
        if (behind > (depth > 0))
            return false;
        interrupted += !behind;
        depth++;
    } while (unw_step(&cursor) > 0);
    through_signal += interrupted > 1;
    return depth == walker.depth;
}

static void compare(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    walk_stack(&walker, &arena, &((ucontext_t *)context)->uc_mcontext, 0);
    if (agrees(context)) {
        agreed++;
        in_stub += frames[0].place & GMON_PLACE_STUB_BIT;
        in_vdso += !strcmp(module_of(frames)->path, "[vdso]");
        in_libc += strstr(module_of(frames)->path, "libc.so") != NULL;
    }
    if (++samples < WANTED_SAMPLES) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 40 + samples % 23}, NULL);
        return;
    }
    dprintf(STDOUT_FILENO,
            "{\"samples\":%u,\"agreed\":%u,\"libc\":%u,\"vdso\":%u,\"stub\":%u,\"signal\":%u}\n",
            samples, agreed, in_libc, in_vdso, in_stub, through_signal);
    _exit(0);
}

/* The workload calls this, since the loader's own start-up code has no unwind table. */
void start_comparing(void)
{
    struct sigaction action = {.sa_sigaction = compare, .sa_flags = SA_SIGINFO | SA_RESTART};

    gmon_recording_init(&arena, sizeof memory);
    libunwind_load(stepper_accessors());
    modules_start();
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
}
