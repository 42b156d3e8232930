#include "input/hits_reader.h"

#include "hits.h"
#include "recording.h"
#include "symbols/link_register.h"

struct reader {
    struct profile *profile;
    struct process *process;
    struct binary *program;
    const struct gmon_thread *threads[GMON_HIT_THREAD_MASK + 1];
    guint32 roots[GMON_HIT_THREAD_MASK + 1]; /* nodes, plus one */
    bool has_threads;
    double period;
};

static struct site *site_at(const struct reader *reader, guint32 address)
{
    return profile_site(reader->profile, reader->process->program, address);
}

static guint32 add_under(struct reader *reader, guint32 parent, guint32 site, guint32 samples)
{
    guint32 thread = g_array_index(reader->profile->nodes, struct node, parent).thread;

    return profile_add_node(reader->profile, (struct node){(guint64)(samples * reader->period),
                                                           samples, parent, site, thread, NULL});
}

static guint32 find_root(struct reader *reader, guint32 number)
{
    const struct gmon_thread *record = reader->threads[number];

    if (!reader->roots[number]) {
        g_autofree char *name = record ? g_strndup(record->name, sizeof record->name)
                                       : g_strdup(reader->has_threads ? "[other]" : "[all]");
        struct node root = {.parent = NO_NODE,
                            .site = SITE_CUT,
                            .thread = profile_find_thread(reader->profile, reader->process,
                                                          record ? record->id : 0, name)};
        reader->roots[number] = profile_add_node(reader->profile, root) + 1;
    }
    return reader->roots[number] - 1;
}

static void read_sample(struct reader *reader, const struct gmon_hit *hit)
{
    guint32 parent = find_root(reader, hit->count & GMON_HIT_THREAD_MASK);

    if (link_register_is_caller(reader->program, hit->to, hit->from))
        parent = add_under(reader, parent, site_at(reader, gmon_hit_call_site(hit->from))->id, 0);
    add_under(reader, parent, hit->to ? site_at(reader, hit->to & ~1U)->id : SITE_CODE,
              hit->count >> GMON_HIT_THREAD_BITS);
}

static void read_call(struct reader *reader, const struct gmon_hit *hit)
{
    const struct call call = {reader->process, site_at(reader, gmon_hit_call_site(hit->from)),
                              site_at(reader, gmon_hit_call_site(hit->to)), hit->count};

    g_array_append_val(reader->profile->calls, call);
}

static bool read_tables(struct reader *reader, const struct gmon_header *header,
                        const struct gmon_hits *hits)
{
    if (hits->chunk.size < sizeof *hits || !hits->sample_slots)
        return false;
    guint64 slots = MIN((guint64)hits->sample_slots + hits->call_slots,
                        (hits->chunk.size - sizeof *hits) / sizeof hits->slots[0]);
    for (guint64 i = 0; i < slots; i++) {
        if (hits->slots[i].count && i < hits->sample_slots)
            read_sample(reader, &hits->slots[i]);
        else if (hits->slots[i].count && hits->slots[i].to)
            read_call(reader, &hits->slots[i]);
    }
    /* Pooling a sample adds about twice the count of the entry that it joins to the variance. */
    double pooled = (double)header->estimated_weight / reader->period;
    reader->process->pooling_variance +=
        pooled * (2 + pooled / hits->sample_slots) * reader->period * reader->period;
    return true;
}

guint64 hits_read(struct profile *profile, struct process *process, struct binary *program,
                  const struct gmon_header *header, guint32 size)
{
    struct reader reader = {.profile = profile,
                            .process = process,
                            .program = program,
                            .period = NS_PER_SECOND / MAX(header->rate, 1)};
    guint32 threads = 0;
    guint64 damage = 0;

    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        if (chunk->kind == GMON_CHUNK_THREAD && chunk->size >= sizeof(struct gmon_thread) &&
            threads < GMON_HIT_THREAD_MASK) {
            reader.threads[++threads] = (const void *)chunk;
            reader.has_threads = true;
        }
        damage +=
            chunk->kind == GMON_CHUNK_HITS && !read_tables(&reader, header, (const void *)chunk);
    }
    return damage;
}
