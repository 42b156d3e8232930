#include "recording/thread_names.h"

#include "hash.h"
#include "os/text.h"

#include <sys/prctl.h>

#include "os/signal_safe.h"

/* Later threads share a label by name, so that a long run's recording does not grow with them. */
enum { INDIVIDUAL_LABELS = 256, SHARED_LABELS = 1024, PROBES = 8, NS_PER_MS = 1000000 };

THREAD_PART(uint32_t, label_of)
THREAD_PART(uint64_t, doubt_of) /* that is not entered yet */

static atomic_uint individual_count;
static atomic_bool has_shared;
static atomic_uint shared[SHARED_LABELS];

static struct gmon_thread *entry_at(const struct gmon_arena *arena, uint32_t label)
{
    return gmon_arena_at(arena, label);
}

static bool read_name(const struct thread *thread, char name[GMON_THREAD_NAME_SIZE])
{
    char path[48];

    if (thread == this_thread)
        return SYS(prctl, PR_GET_NAME, name) == 0;
    TEXT_JOIN(path, "/proc/self/task/", DECIMAL(thread->id), "/comm");
    long size = sys_read_start(path, name, GMON_THREAD_NAME_SIZE);
    name[size > 0 ? size - 1 : 0] = '\0';
    return size > 0;
}

static uint32_t find_shared(struct gmon_arena *arena, const char *name)
{
    uint64_t hash = gmon_hash(1, name, strlen(name));
    atomic_uint *slot = NULL;

    for (unsigned probe = 0; probe < PROBES; probe++) {
        slot = &shared[(hash + probe) % SHARED_LABELS];
        uint32_t label = *slot;
        if (!label)
            break;
        if (!strcmp(entry_at(arena, label)->name, name))
            return label;
    }
    uint32_t added = gmon_recording_add_thread(arena, 0, name);
    has_shared = true;
    *slot = added;
    return added;
}

static void move_to_shared(struct thread *thread, struct gmon_arena *arena, const char *name)
{
    uint32_t *label = label_of(thread);
    uint32_t found = find_shared(arena, name);

    if (!found || found == *label)
        return;
    if (*label)
        __atomic_fetch_sub(&entry_at(arena, *label)->chunk.count, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&entry_at(arena, found)->chunk.count, 1, __ATOMIC_RELAXED);
    *label = found;
}

static uint32_t add_individual(const struct thread *thread, struct gmon_arena *arena,
                               const char *name)
{
    uint32_t label = gmon_recording_add_thread(arena, (uint32_t)thread->id, name);

    if (label)
        entry_at(arena, label)->chunk.count = 1;
    return label;
}

SOME_SAMPLES static void refresh(struct thread *thread, struct gmon_arena *arena,
                                 bool may_have_its_own)
{
    uint32_t *label = label_of(thread);
    struct gmon_thread *entry = *label ? entry_at(arena, *label) : NULL;
    char name[GMON_THREAD_NAME_SIZE] = "";

    if (!read_name(thread, name) && entry)
        return;
    if (entry && entry->id)
        gmon_thread_rename(entry, name);
    else if (!entry && may_have_its_own && individual_count < INDIVIDUAL_LABELS &&
             ++individual_count)
        *label = add_individual(thread, arena, name);
    else
        move_to_shared(thread, arena, name);
}

void thread_names_refresh(struct thread *thread, struct gmon_arena *arena)
{
    refresh(thread, arena, true);
}

void thread_names_count(struct thread *thread, struct gmon_arena *arena)
{
    refresh(thread, arena, false);
}

void thread_names_doubt(struct thread *thread, struct gmon_arena *arena, uint64_t time)
{
    uint64_t *doubt = doubt_of(thread);

    *doubt += time;
    if (*doubt < NS_PER_MS || !*label_of(thread))
        return;
    __atomic_fetch_add(&entry_at(arena, *label_of(thread))->doubtful_ms,
                       (uint32_t)(*doubt / NS_PER_MS), __ATOMIC_RELAXED);
    *doubt %= NS_PER_MS;
}

void thread_names_reset(struct gmon_arena *arena)
{
    const struct gmon_header *header = gmon_arena_header(arena);
    uint32_t size = gmon_recording_settled_size(header);
    struct thread *thread;

    GMON_FOR_EACH_CHUNK (chunk, header, size)
        if (chunk->kind == GMON_CHUNK_THREAD) {
            entry_at(arena, chunk->offset)->doubtful_ms = 0;
            entry_at(arena, chunk->offset)->chunk.count = 0;
        }
    FOR_EACH_THREAD (thread, false) {
        uint32_t label = *label_of(thread);
        if (label)
            entry_at(arena, label)->chunk.count++;
    }
}

uint32_t thread_names_entry(const struct thread *thread)
{
    return *label_of(thread);
}

void thread_names_forget_all(void)
{
    if (atomic_exchange(&has_shared, false))
        for (size_t i = 0; i < SHARED_LABELS; i++)
            shared[i] = 0;
    individual_count = 0;
}
