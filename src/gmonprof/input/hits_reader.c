#include "input/hits_reader.h"

#include "conventions.h"
#include "hits.h"
#include "input/cells_reader.h"
#include "recording.h"

static bool is_under_its_address(struct binary *program, guint32 pc)
{
    const struct range *symbol = binary_find_symbol(program, pc);

    return symbol && symbol->start == pc &&
           (g_str_equal(symbol->value, GMON_HELD_OFF_LANDMARK) ||
            g_str_equal(symbol->value, GMON_BLOCKED_LANDMARK));
}

static void read_sample(const struct port_nodes *nodes, struct port_callers *callers,
                        const struct gmon_hit *hit)
{
    bool has_landmark = is_under_its_address(nodes->program, hit->to);
    const struct port_sample sample = {hit->count & GMON_HIT_THREAD_MASK,
                                       port_nodes_locate(nodes, has_landmark ? hit->from : hit->to),
                                       has_landmark ? 0 : hit->from, has_landmark ? hit->to : 0};

    port_callers_count(callers, &sample, hit->count >> GMON_HIT_THREAD_BITS);
}

static void read_call(const struct port_nodes *nodes, const struct gmon_hit *hit)
{
    struct module *program = nodes->process->program;
    const struct call call = {
        nodes->process, profile_site(nodes->profile, program, gmon_hit_call_site(hit->from)),
        profile_site(nodes->profile, program, gmon_hit_call_site(hit->to)), hit->count};

    g_array_append_val(nodes->profile->calls, call);
}

static guint64 count_slots(const struct gmon_hits *hits)
{
    return MIN((guint64)hits->sample_slots + hits->call_slots,
               (hits->chunk.size - sizeof *hits) / sizeof hits->slots[0]);
}

static guint64 read_tables(struct port_nodes *nodes, const struct gmon_header *header, guint32 size,
                           const struct gmon_hits *hits)
{
    g_autoptr(PortCallers) callers = port_callers_new(nodes);

    for (guint64 i = 0; i < MIN(count_slots(hits), hits->sample_slots); i++)
        if (hits->slots[i].count)
            read_sample(nodes, callers, &hits->slots[i]);
    port_callers_survey(callers);
    guint64 damage = cells_read(nodes, callers, header, size);
    port_callers_charge(callers);
    for (guint64 i = hits->sample_slots; i < count_slots(hits); i++)
        if (hits->slots[i].count && hits->slots[i].to)
            read_call(nodes, &hits->slots[i]);

    /* Pooling a sample adds about twice the count of the entry that it joins to the variance. */
    double pooled = (double)header->estimated_weight / nodes->period;
    nodes->process->pooling_variance +=
        pooled * (2 + pooled / hits->sample_slots) * nodes->period * nodes->period;
    return damage;
}

guint64 hits_read(struct profile *profile, struct process *process, struct binary *program,
                  const struct gmon_header *header, guint32 size)
{
    g_autoptr(PortNodes) nodes = port_nodes_new(profile, process, program, header, size);

    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        const struct gmon_hits *hits = (const void *)chunk;
        if (chunk->kind == GMON_CHUNK_HITS)
            return chunk->size < sizeof *hits || !hits->sample_slots
                       ? 1
                       : read_tables(nodes, header, size, hits);
    }
    return 0;
}
