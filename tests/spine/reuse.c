/* Preloaded with the walker's own sources, walks the main thread's stack twice at each of many
 * signals: with the frames kept from the last time, and afresh. Prints how they compare. */
#include "process/run.h"
#include "unwind/libunwind_start.h"
#include "unwind/walk.h"

#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

enum { WANTED_SAMPLES = 6000, STACK_SIZE = 4 << 20, MOST_FRAMES = 512, SAMPLES_PER_LABEL = 500 };

static _Alignas(8) uint8_t memory[32 << 20];
static struct gmon_arena arena = {.base = memory};
static struct gmon_table table = {.arena = &arena};
static struct walker *keeping, *fresh;
static unsigned samples, differed, joined;

THREAD_PART(char, unused_part)

static bool is_fresh_stack(uint32_t arc, uint32_t label)
{
    static struct gmon_frame frames[MOST_FRAMES];
    size_t depth = gmon_arc_frames(&arena, arc, frames, MOST_FRAMES);

    return depth == fresh->depth && !fresh->kept_depth &&
           arc == gmon_table_find(&table, label, fresh->frames, fresh->depth);
}

static void compare(int signal, siginfo_t *info, void *context)
{
    const mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
    uint32_t label = 8 * (1 + samples / SAMPLES_PER_LABEL);

    (void)signal, (void)info;
    walk_stack(keeping, &arena, registers, 0);
    uint32_t arc = walk_find_arc(keeping, &table, label);
    fresh->modules.filled = 0;
    walk_stack(fresh, &arena, registers, 0);
    differed += !is_fresh_stack(arc, label);
    joined += keeping->kept_depth > 0;
    if (++samples < WANTED_SAMPLES) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 40 + samples % 23}, NULL);
        return;
    }
    dprintf(STDERR_FILENO, "{\"samples\":%u,\"differed\":%u,\"joined\":%u}\n", samples, differed,
            joined);
    _exit(0);
}

static struct walker *make_walker(void)
{
    struct thread *thread = thread_acquire(walk_scratch_size());

    thread->stack_size = STACK_SIZE;
    thread->stack_high = (uintptr_t)__libc_stack_end;
    return walker_of(thread);
}

__attribute__((constructor)) static void start_comparing(void)
{
    struct sigaction action = {.sa_sigaction = compare, .sa_flags = SA_SIGINFO | SA_RESTART};

    keeping = make_walker();
    fresh = make_walker();
    gmon_recording_init(&arena, sizeof memory);
    libunwind_start();
    modules_start();
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
}
