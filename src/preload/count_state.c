#include "count_state.h"

#include "count_clock.h"
#include "lock.h"
#include "run.h"
#include "stage.h"
#include "storage.h"

#include "signal_safe.h"

struct state_chunk {
    struct gmon_chunk chunk;
    struct count_state state;
};

THREAD_LOCAL struct count_state *count_state;
atomic_uint count_generation = 1;

/* Offsets in the recording, by thread slot. A finished thread's counters go to the next. */
static uint32_t states[MOST_THREADS];
static atomic_uint states_end;
static uint32_t shared_state;
static struct gmon_frame shared_frame;
static struct walker shared_walker;

static struct count_state *find_state(struct gmon_arena *arena, uint32_t *offset)
{
    if (!*offset) {
        struct state_chunk *made = gmon_chunk_claim_apart(arena, sizeof *made, GMON_CHUNK_SCRATCH);
        if (!made)
            return NULL;
        made->state.counters.base = arena->base;
        made->state.counters.arena = arena;
        *offset = made->chunk.offset;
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
    session->is_shared = !thread || !thread_try_lock(thread);
    if (session->is_shared) {
        lock_take();
        shared_walker.frames = &shared_frame;
        session->walker = &shared_walker;
        session->state = find_state(session->arena, &shared_state);
    } else {
        session->walker = &thread->walker;
        session->state = count_state = find_state(session->arena, &states[thread->slot]);
        for (unsigned end = states_end; end <= thread->slot;)
            atomic_compare_exchange_weak(&states_end, &end, thread->slot + 1);
    }
    return true;
}

void count_session_end(struct count_session *session)
{
    if (session->is_shared)
        lock_release();
    else
        thread_unlock(this_thread);
    sys_restore_signals(session->mask);
    errno = session->host_errno;
}

struct gmon_frame count_session_frame(struct count_session *session, uintptr_t address)
{
    modules_place_program(&session->walker->modules, session->arena);
    session->walker->depth = 0;
    walk_push_address(session->walker, session->arena, address);
    return session->walker->frames[0];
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
    if (!counter && !storage_is_paused())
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
        struct gmon_timebase *timebase = count_clock_timebase(session->arena);
        const struct walker *walker = session->walker;
        gmon_timer_init(&state->functions, session->arena, timebase, walker->stack_low,
                        walker->stack_high);
        gmon_timer_init(&state->blocks, session->arena, timebase, walker->stack_low,
                        walker->stack_high);
        state->has_timers = timebase;
    }
    return state->has_timers;
}

void count_jump(uintptr_t sp, bool is_switch)
{
    struct count_state *state = count_state;

    if (state && state->has_timers) {
        gmon_timer_jump(&state->functions, count_ticks, sp, is_switch);
        gmon_timer_jump(&state->blocks, count_ticks, sp, is_switch);
    }
}

void count_end_thread(void)
{
    struct count_state *state = count_state;

    count_state = NULL;
    if (state && state->has_timers) {
        gmon_timer_clear(&state->functions, count_ticks);
        gmon_timer_clear(&state->blocks, count_ticks);
        state->has_timers = false;
    }
}

void count_forget_recording(void)
{
    memset(states, 0, atomic_exchange(&states_end, 0) * sizeof *states);
    count_state = NULL;
    shared_state = 0;
    lock_forget();
    count_generation++;
    count_clock_forget_recording();
}

void count_note_unload(void)
{
    struct gmon_arena *arena = storage_arena();

    if (!arena || (!states_end && !shared_state))
        return;
    const struct gmon_header *header = gmon_arena_header(arena);
    uint32_t size = gmon_recording_settled_size(header);
    GMON_FOR_EACH_ENTRY (struct gmon_counter, counter, GMON_CHUNK_COUNTERS, header, size) {
        struct image image;
        uintptr_t key = gmon_counter_read(&counter->key[1]);
        if (!image_find(key, &image) || (counter->kind == GMON_COUNTER_CALL && counter->place[0] &&
                                         !image_find(counter->key[0], &image)))
            gmon_counter_retire(counter);
    }
}
