/* Preloaded with the walker's own sources, compares each stack with plain libunwind stepping. Half
 * of the walks know the stack's bounds, and so read it unchecked and keep its frames, as in a host.
 */
#define UNW_LOCAL_ONLY
#include "process/run.h"
#include "unwind/libunwind_start.h"
#include "unwind/walk.h"

#include <libunwind.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <unistd.h>

enum { WANTED_SAMPLES = 12000, STACK_SIZE = 4 << 20, MOST_FRAMES = 512, LABEL = 8 };

static _Alignas(8) uint8_t memory[8 << 20];
static struct gmon_arena arena = {.base = memory};
static struct thread *thread;
static struct walker *walker;
static struct gmon_table table = {.arena = &arena};
static struct gmon_frame frames[MOST_FRAMES];
static size_t frame_count;
static unsigned stack_checks[2]; /* without the bounds, and with them */
static unsigned samples, agreed, in_libc, in_vdso, in_stub, through_signal;

/* The library has parts of both kinds, and the walker only an inherited one. */
THREAD_PART(char, unused_part)

bool __real_memory_is_readable(struct memory *known, uintptr_t address, size_t size);

/* A signal frame's context is larger than a word, and is always checked. */
bool __wrap_memory_is_readable(struct memory *known, uintptr_t address, size_t size)
{
    bool is_live = address >= known->stack_low; /* and not in the red zone */

    if (size == sizeof(uintptr_t) && is_live && (uintptr_t)__libc_stack_end - address < STACK_SIZE)
        stack_checks[thread && thread->stack_high]++;
    return __real_memory_is_readable(known, address, size);
}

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
        if (depth == frame_count || frames[depth].place < sizeof(struct gmon_header))
            return false;
        uint64_t behind = pc - frames[depth].address - module_of(&frames[depth])->load_bias;
        if (behind > (depth > 0))
            return false;
        interrupted += !behind;
        depth++;
    } while (unw_step(&cursor) > 0);
    through_signal += interrupted > 1;
    return depth == frame_count;
}

static void compare(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    thread->stack_high = samples / 100 % 2 ? (uintptr_t)__libc_stack_end : 0;
    walk_stack(walker, &arena, &((ucontext_t *)context)->uc_mcontext, 0);
    frame_count =
        gmon_arc_frames(&arena, walk_find_arc(walker, &table, LABEL), frames, MOST_FRAMES);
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
            "{\"samples\":%u,\"agreed\":%u,\"libc\":%u,\"vdso\":%u,\"stub\":%u,\"signal\":%u,"
            "\"stack_checks_without\":%u,\"stack_checks_with_bounds\":%u}\n",
            samples, agreed, in_libc, in_vdso, in_stub, through_signal, stack_checks[0],
            stack_checks[1]);
    _exit(0);
}

/* The workload calls this, since the loader's own start-up code has no unwind table. */
void start_comparing(void)
{
    struct sigaction action = {.sa_sigaction = compare, .sa_flags = SA_SIGINFO | SA_RESTART};

    thread = thread_acquire(walk_scratch_size());
    thread->stack_size = STACK_SIZE;
    walker = walker_of(thread);
    gmon_recording_init(&arena, sizeof memory);
    libunwind_start();
    modules_start();
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
}
