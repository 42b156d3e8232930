#include "model/rebuild_timeline.h"

#include "lengths.h"
#include "moments.h"

enum { ROOM_BETWEEN_CHUNKS = 256 };

guint64 rebuild_timeline_size(const struct process *process)
{
    return sizeof(struct gmon_moment) *
               ((guint64)process->timeline.events->len + process->timeline.passes->len) +
           (sizeof(struct gmon_octave) + ROOM_BETWEEN_CHUNKS) * (guint64)process->lengths->len;
}

static void add_lengths(struct gmon_arena *arena, const struct process *process, GHashTable *blocks)
{
    for (guint i = 0; i < process->lengths->len; i++) {
        const struct length_count *entry = &g_array_index(process->lengths, struct length_count, i);
        struct gmon_counter *counter = g_hash_table_lookup(blocks, entry->block);
        struct gmon_lengths *lengths = counter ? gmon_lengths_of(arena, counter) : NULL;
        if (lengths)
            gmon_lengths_count(arena, lengths, entry->length, entry->count);
    }
}

static void add_moment(struct gmon_chunk *chunk, const struct timeline *timeline,
                       struct gmon_moment moment)
{
    moment.time += timeline->origin - timeline->start;
    moment.check = gmon_moment_check(&moment);
    ((struct gmon_moment *)(void *)(chunk + 1))[chunk->count++] = moment;
}

void rebuild_timeline(struct gmon_arena *arena, const struct process *process,
                      const guint32 *subjects, guint32 first_node, GHashTable *blocks)
{
    const struct timeline *timeline = &process->timeline;
    gsize count = (gsize)timeline->events->len + timeline->passes->len;
    struct gmon_chunk *chunk =
        timeline->is_kept
            ? gmon_chunk_claim(arena, sizeof *chunk + count * sizeof(struct gmon_moment))
            : NULL;
    struct gmon_timeline *heading = chunk ? gmon_chunk_claim(arena, sizeof *heading) : NULL;

    add_lengths(arena, process, blocks);
    if (!heading)
        return;
    heading->origin = timeline->origin;
    heading->lost_weight = timeline->lost_weight;
    heading->was_thinned = timeline->thinned_level;
    gmon_chunk_publish(&heading->chunk, GMON_CHUNK_TIMELINE);
    for (guint i = 0; i < timeline->events->len; i++) {
        const struct event *event = &g_array_index(timeline->events, struct event, i);
        add_moment(chunk, timeline,
                   (struct gmon_moment){event->time, event->weight,
                                        subjects[event->node - first_node], event->thread_id,
                                        event->pass, .samples = event->samples});
    }
    for (guint i = 0; i < timeline->passes->len; i++) {
        const struct pass *pass = &g_array_index(timeline->passes, struct pass, i);
        const struct gmon_counter *counter = g_hash_table_lookup(blocks, pass->block);
        if (counter)
            add_moment(chunk, timeline,
                       (struct gmon_moment){
                           pass->time, pass->length, counter->place[1], pass->thread_id,
                           pass->number, .outer_pass = pass->outer, .rank = GMON_MOMENT_IS_PASS});
    }
    gmon_chunk_publish(chunk, GMON_CHUNK_RECENT_MOMENTS);
}
