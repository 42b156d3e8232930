#include "lifecycle/process_life.h"

#include "conventions.h"
#include "count/thread_counters.h"
#include "os/message.h"
#include "os/settings.h"
#include "os/shared_lock.h"
#include "process/run.h"
#include "recording/ancestors.h"
#include "recording/cpu_totals.h"
#include "recording/file_writer.h"
#include "recording/pause.h"
#include "recording/storage.h"
#include "recording/thread_names.h"
#include "recording/timeline.h"
#include "sample/estimate.h"
#include "sample/sampler.h"
#include "source/chooser.h"
#include "unwind/loaded_file.h"
#include "unwind/module_files.h"
#include "unwind/modules.h"
#include "unwind/stepper.h"

#include <unistd.h>

#include "os/signal_safe.h"

enum { NS_PER_MILLISECOND = 1000000, PAUSES_FOR_OTHERS = 50 };

struct gate life_thread_gate;

static bool all_threads_stopped;
static atomic_bool is_confined;

void life_begin(void)
{
    sampler_set_running(true);
    source_start();
    if (this_thread && !storage_arena())
        source_note_birth(this_thread);
    stage = RUNNING;
}

/* Holding each lock once is enough: no sample starts after the sampler has stopped. */
static void stop_sampling(void)
{
    struct thread *thread;

    source_stop();
    all_threads_stopped = true;
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH_THREAD (thread, true) {
            if (!all_threads_stopped || !(all_threads_stopped = thread_lock(thread)))
                continue;
            if (pass == 0 && thread->is_live)
                source_settle_thread(thread, true);
            thread_unlock(thread);
        }
        sampler_set_running(false);
    }
    if (all_threads_stopped && storage_arena())
        estimate_empty_pools(storage_arena());
}

static bool is_worth_keeping(const struct gmon_arena *arena)
{
    return run.is_first || gmon_arena_header(arena)->has_samples;
}

static void write_files(struct gmon_arena *arena)
{
    const struct file_names *names = storage_names();
    long error = file_write_gmon(arena, names->output);

    if (error)
        COMPLAIN(PROBLEM_OUTPUT, "cannot write ", names->output, ": ", text_error(error),
                 storage_has_file() ? GMON_OUTPUT_REMEDY : "",
                 storage_has_file() ? names->recording : "");
    gmon_arena_header(arena)->finished = !error;
    bool has_recording = storage_has_file() || file_write_recording(arena, names->recording) == 0;
    if (settings.verbose && !error)
        SAY("wrote ", names->output, has_recording ? " and " : "",
            has_recording ? names->recording : "", " (",
            DECIMAL(gmon_arena_header(arena)->cpu_time / NS_PER_MILLISECOND), " ms of CPU time)");
}

bool life_finish(void)
{
    enum stage expected = RUNNING;

    if ((stage != RUNNING && stage != FINISHING) || !run_is_this_process())
        return false;
    int host_errno = errno;
    signal_bits mask = sys_block_signals();
    bool is_ours = atomic_compare_exchange_strong(&stage, &expected, FINISHING);
    if (is_ours) {
        count_jump(0, false);
        stop_sampling();
        struct gmon_arena *arena = storage_arena();
        if (arena) {
            shared_lock_take(); /* another thread may be writing in gmon_stop */
            cpu_totals_update();
            if (gmon_arena_header(arena)->has_samples)
                module_files_check_all(arena);
            if (is_worth_keeping(arena))
                write_files(arena);
            if (all_threads_stopped)
                storage_seal(is_worth_keeping(arena));
            shared_lock_release();
        }
        stage = FINISHED;
    }
    /* Leaving now would end another thread in mid-write. */
    for (unsigned attempts = 0; stage == FINISHING && sys_wait_briefly(&attempts);)
        continue;
    sys_restore_signals(mask);
    errno = host_errno;
    return is_ours;
}

bool life_finish_for_exec(char *const *environment)
{
    if (is_confined) /* the host may have copied it earlier */
        run_close(environment);
    return life_finish();
}

/* Another thread may be retiring us. */
void life_resume(void)
{
    enum stage expected = FINISHED;

    if (is_confined || !atomic_compare_exchange_strong(&stage, &expected, FINISHING))
        return;
    signal_bits mask = sys_block_signals();
    if (storage_arena())
        storage_unseal();
    life_begin();
    sys_restore_signals(mask);
}

/* Another thread may be resuming for the last time, after an exec that failed. */
static void finish_for_good(void)
{
    enum { MOST_TRIES = 4 };

    is_confined = true;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        enum stage expected = FINISHED;

        life_finish();
        if (atomic_compare_exchange_strong(&stage, &expected, RETIRED))
            break;
    }
    life_stand_down();
}

void life_retire(const char *reason)
{
    if (!stage_may_sample() || !run_is_this_process())
        return;
    COMPLAIN(PROBLEM_RETIRED, reason, "; the profile ends here");
    gate_close(&life_thread_gate);
    finish_for_good();
    run_close(environ);
    count_stop_thread();
    /* A filter can bind other threads, which may be on their way out of our code. */
    for (unsigned attempts = 0; thread_count() > 1 && attempts < PAUSES_FOR_OTHERS;)
        sys_wait_briefly(&attempts);
}

void life_stand_down(void)
{
    stage = RETIRED;
    run_leave();
}

void life_before_fork(void)
{
    if (stage == RETIRED)
        return;
    life_open_recording(); /* the child follows its pauses there */
    if (stage == RUNNING)
        pause_before_fork();
    source_before_fork();
    stepper_before_fork();
}

void life_after_fork(void)
{
    stepper_after_fork(false);
    source_after_fork(false);
}

void life_open_recording(void)
{
    if (stage != RUNNING || storage_arena() || !run_is_this_process())
        return;
    signal_bits mask = sys_block_signals();
    storage_open();
    sys_restore_signals(mask);
}

bool life_before_chroot(void)
{
    if (stage != RUNNING || !run_is_this_process())
        return false;
    life_open_recording();
    signal_bits mask = sys_block_signals();
    if (storage_arena()) /* while /proc can still say where it is */
        modules_place_program(storage_arena());
    loaded_file_before_chroot();
    sys_restore_signals(mask);
    return true;
}

void life_before_dlclose(const void *handle)
{
    if (stage == RUNNING && storage_arena() && run_is_this_process())
        module_files_before_dlclose(handle, storage_arena());
}

static void forget_recording(void)
{
    shared_lock_forget();
    count_forget_recording();
    estimate_forget_all();
    modules_forget_places();
    thread_names_forget_all();
    pause_enter_child();
    timeline_forget();
    storage_forget();
    cpu_totals_begin();
}

/* Only the calling thread is left, and it has a new id. */
static void forget_other_threads(void)
{
    struct thread *thread;

    FOR_EACH_THREAD (thread, true) {
        thread_unlock(thread);
        thread_clear_parts(thread, true);
        if (thread != this_thread)
            thread_release(thread);
    }
    if (this_thread) {
        this_thread->id = (pid_t)run.pid;
        this_thread->routine = NULL;
        sampler_open_account(this_thread, false);
    }
}

void life_enter_child(void)
{
    stepper_after_fork(true);
    source_after_fork(true);
    if (!stage_may_sample())
        return;
    signal_bits mask = sys_block_signals();
    gate_reset(&life_thread_gate);
    ancestors_add_parent(storage_names()->directory);
    run_enter_child();
    forget_recording();
    forget_other_threads();
    life_begin();
    sys_restore_signals(mask);
}
