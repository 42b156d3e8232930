#include "recording/thread_names.h"

#include "hash.h"
#include "os/text.h"

#include <sys/prctl.h>

#include "os/signal_safe.h"

/* Later threads share a label by name, so that a long run's recording does not grow with them. */
enum { INDIVIDUAL_LABELS = 256, SHARED_LABELS = 1024, PROBES = 8 };

THREAD_PART(uint32_t, label_of)

static atomic_uint individual_count;
static atomic_uint shared[SHARED_LABELS];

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
        if (!strcmp(((struct gmon_thread *)gmon_arena_at(arena, label))->name, name))
            return label;
    }
    uint32_t added = gmon_recording_add_thread(arena, 0, name);
    *slot = added;
    return added;
}

void thread_names_refresh(struct thread *thread, struct gmon_arena *arena)
{
    uint32_t *label = label_of(thread);
    struct gmon_thread *entry = *label ? gmon_arena_at(arena, *label) : NULL;
    char name[GMON_THREAD_NAME_SIZE] = "";

    if (!read_name(thread, name) && entry)
        return;
    if (entry && entry->id)
        gmon_thread_rename(entry, name);
    else if (!entry && individual_count < INDIVIDUAL_LABELS && ++individual_count)
        *label = gmon_recording_add_thread(arena, (uint32_t)thread->id, name);
    else
        *label = find_shared(arena, name) ?: *label;
}

uint32_t thread_names_entry(const struct thread *thread)
{
    return *label_of(thread);
}

void thread_names_forget_all(void)
{
    if (individual_count >= INDIVIDUAL_LABELS)
        for (size_t i = 0; i < SHARED_LABELS; i++)
            shared[i] = 0;
    individual_count = 0;
}
