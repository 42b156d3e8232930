#include "count/thread_counters.h"

#include "count/cycle_clock.h"
#include "count/passes.h"
#include "os/shared_lock.h"
#include "process/profiling_stage.h"
#include "process/run.h"
#include "recording/pause.h"
#include "recording/storage.h"

#include "os/signal_safe.h"

struct state_chunk {
    struct gmon_chunk chunk;
    struct count_state state;
};

THREAD_LOCAL struct count_state *count_state;
atomic_uint count_generation = 1;

/* An offset in the recording. */
INHERITED_PART(uint32_t, state_of)

/* For threads that we keep nothing for, under the shared lock. */
static uint32_t shared_state;
static atomic_bool has_counters;

static struct count_state *find_state(struct gmon_arena *arena, uint32_t *offset)
{
    if (!*offset) {
        struct state_chunk *made = gmon_chunk_claim_apart(arena, sizeof *made, GMON_CHUNK_SCRATCH);
        if (!made)
            return NULL;
        made->state.counters.base = arena->base;
        made->state.counters.arena = arena;
        gmon_publish(offset, made->chunk.offset);
        has_counters = true;
    }
    return &((struct state_chunk *)gmon_arena_at(arena, *offset))->state;
}

static struct gmon_arena *wait_for_recording(void)
{
    struct gmon_arena *arena = NULL;

    for (unsigned attempts = 0;
         !(arena = storage_open()) && storage_is_opening() && sys_wait_briefly(&attempts);)
        continue;
    return arena;
}

bool count_session_begin(struct count_session *session)
{
    struct thread *thread = this_thread;

    if (!stage_is_running())
        return false;
    *session = (struct count_session){.host_errno = errno, .mask = sys_block_signals()};
    session->arena = storage_arena() ?: run_is_this_process() ? wait_for_recording() : NULL;
    if (!session->arena) {
        sys_restore_signals(session->mask);
        return false;
    }
    session->is_shared = !thread;
    if (session->is_shared)
        shared_lock_take();
    session->state = find_state(session->arena, thread ? state_of(thread) : &shared_state);
    if (thread)
        count_state = session->state;
    return true;
}

void count_session_end(struct count_session *session)
{
    if (session->is_shared)
        shared_lock_release();
    sys_restore_signals(session->mask);
    errno = session->host_errno;
}

struct gmon_frame count_session_frame(struct count_session *session, uintptr_t address)
{
    modules_place_program(session->arena);
    return session->state ? modules_frame_at(&session->state->modules, session->arena, address)
                          : (struct gmon_frame){0};
}

struct gmon_counter *count_session_add(struct count_session *session, enum gmon_counter_kind kind,
                                       uintptr_t first, uintptr_t second,
                                       const struct gmon_frame ends[2])
{
    struct gmon_header *header = gmon_arena_header(session->arena);
    struct gmon_counter *counter =
        session->state && ends
            ? gmon_counters_add(&session->state->counters, kind, first, second, ends)
            : NULL;

    if (!counter && session->state)
        session->state->has_lost_a_call = true;
    if (!counter && !pause_is_on())
        gmon_recording_count(session->arena, &header->dropped_calls, 1);
    header->has_samples = true;
    return counter;
}

bool count_session_start_timers(struct count_session *session)
{
    struct count_state *state = session->state;

    if (!state || session->is_shared)
        return false;
    if (!state->has_timers) {
        struct gmon_timebase *timebase = cycle_clock_timebase(session->arena);
        uintptr_t low = thread_stack_low(this_thread);
        uintptr_t high = this_thread->stack_high;
        gmon_stopwatches_init(&state->functions, session->arena, timebase, low, high);
        gmon_stopwatches_init(&state->blocks, session->arena, timebase, low, high);
        for (unsigned level = 0; level < GMON_STOPWATCH_LEVELS; level++)
            state->blocks.levels[level].on_close = passes_end;
        state->pauses = &storage_pauses->in_ticks;
        state->has_timers = timebase;
    }
    return state->has_timers;
}

uint32_t count_mark_passes(const struct thread *thread, struct gmon_arena *arena, uint32_t level)
{
    uint32_t offset = gmon_observe(state_of(thread));
    const struct state_chunk *chunk = gmon_arena_at(arena, offset);

    return offset ? passes_mark(&chunk->state.blocks.levels[0], level) : 0;
}

void count_jump(uintptr_t sp, bool is_switch)
{
    struct count_state *state = count_state;

    if (state && state->has_timers) {
        gmon_stopwatches_jump(&state->functions, cycle_clock_now, sp, is_switch);
        gmon_stopwatches_jump(&state->blocks, cycle_clock_now, sp, is_switch);
    }
}

void count_end_thread(void)
{
    struct count_state *state = count_state;

    count_state = NULL;
    if (state && state->has_timers) {
        gmon_stopwatches_clear(&state->functions, cycle_clock_now);
        gmon_stopwatches_clear(&state->blocks, cycle_clock_now);
        state->has_timers = false;
    }
}

void count_stop_thread(void)
{
    count_state = NULL;
}

void count_forget_recording(void)
{
    count_state = NULL;
    shared_state = 0;
    has_counters = false;
    count_generation++;
    cycle_clock_forget_recording();
}

void count_note_unload(void)
{
    struct gmon_arena *arena = storage_arena();

    if (!arena || !has_counters)
        return;
    const struct gmon_header *header = gmon_arena_header(arena);
    uint32_t size = gmon_recording_settled_size(header);
    struct memory memory = {0};
    GMON_FOR_EACH_ENTRY (struct gmon_counter, counter, GMON_CHUNK_COUNTERS, header, size) {
        struct loaded_elf image;
        uintptr_t key = gmon_counter_read(&counter->key[1]);
        if (!loaded_elf_find(&memory, key, &image) ||
            (counter->kind == GMON_COUNTER_CALL && counter->place[0] &&
             !loaded_elf_find(&memory, counter->key[0], &image)))
            gmon_counter_retire(counter);
    }
}
