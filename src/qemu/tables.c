#include "tables.h"

#include "counters.h"
#include "guest.h"
#include "os/system_calls.h"
#include "store.h"

#include <sys/prctl.h>
#include <unistd.h>

/* Later threads reuse each other's tables, so that the recording grows only with live ones. */
enum { MOST_THREADS_APART = 256 };

struct tables {
    struct gmon_table table;
    struct gmon_counters counters;
    GHashTable *arcs; /* by block, one for each of its instructions */
    guint32 thread;
    guint32 root;
    bool is_shared;
    struct tables *next_spare;
    GHashTable *processes; /* of a whole system: their own tables, by number */
};

/* Under store_lock. */
static struct tables *spares;
static guint threads_seen;

static struct tables *create(struct gmon_arena *arena, guint32 id, const char *name)
{
    struct tables *tables = g_new0(struct tables, 1);

    tables->table.arena = tables->counters.arena = arena;
    tables->counters.base = arena->base;
    tables->arcs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tables->processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tables_release);
    tables->is_shared = !id;
    tables->thread = gmon_recording_add_thread(arena, id, name);
    const struct gmon_frame root = {tables->thread, GMON_PLACE_THREAD};
    tables->root = tables->thread ? gmon_table_child(&tables->table, 0, &root) : 0;
    gmon_publish(&gmon_arena_header(arena)->has_samples, true);
    return tables;
}

struct tables *tables_of_process(struct tables *tables, const struct residence *process)
{
    gpointer key = GUINT_TO_POINTER(process->number);
    struct tables *own = g_hash_table_lookup(tables->processes, key);

    if (!own)
        g_hash_table_insert(tables->processes, key,
                            own = create(tables->table.arena, process->number, process->name));
    return own;
}

struct tables *tables_acquire(void)
{
    struct gmon_arena *arena = store_open();

    if (!arena)
        return NULL;
    pthread_mutex_lock(&store_lock);
    struct tables *tables =
        spares
            ?: create(arena, threads_seen++ < MOST_THREADS_APART ? (guint32)SYS(gettid, 0) : 0,
                      "[other threads]");
    spares = tables->next_spare;
    tables->next_spare = NULL;
    pthread_mutex_unlock(&store_lock);
    tables_rename(tables);
    return tables;
}

void tables_release(struct tables *tables)
{
    if (!tables->is_shared) {
        g_hash_table_unref(tables->arcs);
        g_hash_table_unref(tables->processes);
        g_free(tables);
        return;
    }
    pthread_mutex_lock(&store_lock);
    tables->next_spare = spares;
    spares = tables;
    pthread_mutex_unlock(&store_lock);
}

void tables_forget(void)
{
    spares = NULL;
    threads_seen = 0;
}

bool tables_are_paused(const struct tables *tables)
{
    return gmon_observe(&gmon_arena_header(tables->table.arena)->paused);
}

/* A thread that the guest has not named has the emulator's name. */
void tables_rename(struct tables *tables)
{
    g_autofree char *program = g_path_get_basename(guest.program->path);
    char name[GMON_THREAD_NAME_SIZE] = "";

    prctl(PR_GET_NAME, name);
    if (tables->thread && !tables->is_shared)
        gmon_thread_rename(gmon_arena_at(tables->table.arena, tables->thread),
                           g_str_has_prefix(name, "qemu-") ? program : name);
}

static const guint32 *find_arcs(struct tables *tables, const struct block *block)
{
    guint32 *arcs = g_hash_table_lookup(tables->arcs, block);

    if (arcs)
        return arcs;
    struct gmon_frame frame = {block->start, store_place(block->binary)};
    bool has_room = tables->root && (frame.place || !block->binary);
    arcs = g_new0(guint32, block->count);
    for (guint i = 0; has_room && i < block->count; frame.address += block->sizes[i++])
        arcs[i] = gmon_table_child(&tables->table, tables->root, &frame);
    g_hash_table_insert(tables->arcs, (gpointer)block, arcs);
    return arcs;
}

void tables_charge(struct tables *tables, const struct block *block, guint count, guint64 weight,
                   guint32 samples)
{
    const guint32 *arcs = find_arcs(tables, block);

    for (guint i = 0; i < count; i++)
        gmon_table_charge(&tables->table, arcs[i], weight, i ? 0 : samples);
}

void tables_charge_pause(struct tables *tables, guint64 weight)
{
    struct gmon_arena *arena = tables->table.arena;

    gmon_recording_count(arena, &gmon_arena_header(arena)->paused_weight, weight);
}

static void count(struct tables *tables, enum gmon_counter_kind kind, const struct block *first,
                  const struct block *second)
{
    bool is_range = kind == GMON_COUNTER_RANGE;
    uintptr_t key = (uintptr_t)first + is_range;
    struct gmon_counter *counter = gmon_counters_find(&tables->counters, key, (uintptr_t)second);
    struct gmon_arena *arena = tables->table.arena;

    if (!counter) {
        guint32 place = store_place(first->binary);
        const struct gmon_frame ends[] = {{is_range ? first->start : first->branch, place},
                                          {is_range ? second->last : second->start, place}};
        if (place)
            counter = gmon_counters_add(&tables->counters, kind, key, (uintptr_t)second, ends);
    }
    if (counter)
        gmon_counter_add(&counter->amounts.calls, 1);
    else
        gmon_recording_count(arena, &gmon_arena_header(arena)->dropped_calls, 1);
}

/* No compiler has a use for those of generated code. */
void tables_count_range(struct tables *tables, const struct block *first, const struct block *last)
{
    if (first->binary)
        count(tables, GMON_COUNTER_RANGE, first, last);
}

void tables_count_branch(struct tables *tables, const struct block *from, const struct block *to)
{
    if (from->binary)
        count(tables, GMON_COUNTER_BRANCH, from, to);
}
