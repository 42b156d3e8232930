#include "merge.h"

#include "counters.h"
#include "publish.h"
#include "tallies.h"

/* One for each arc, at its offset divided by the size of an arc. Slot 0 is the entry point. */
struct slot {
    uint64_t address;
    uint64_t weight;
    uint32_t site;   /* the nearest frame in the program, at or above this arc */
    uint32_t caller; /* the site of its parent, or NO_CALLER */
};

#define NO_CALLER UINT32_MAX

static size_t slot_count(uint32_t size)
{
    return size / sizeof(struct gmon_arc) + 1;
}

size_t gmon_merge_scratch_size(uint32_t size)
{
    return slot_count(size) * (sizeof(struct slot) + sizeof(struct gmon_tally));
}

static const struct gmon_module *find_program(const struct gmon_header *header, uint32_t size)
{
    GMON_FOR_EACH_CHUNK (chunk, header, size) {
        const struct gmon_module *module = (const void *)chunk;
        if (chunk->kind == GMON_CHUNK_MODULE && chunk->size >= sizeof *module && module->is_program)
            return module;
    }
    return NULL;
}

static void place_arc(struct slot *slots, const struct gmon_header *header,
                      const struct gmon_arc *arc, const struct gmon_module *program)
{
    uint32_t index = (uint32_t)((size_t)((const char *)arc - (const char *)header) / sizeof *arc);
    uint32_t parent = arc->parent / (uint32_t)sizeof *arc;
    struct slot *slot = &slots[index];

    slot->site = parent < index ? slots[parent].site : 0;
    if (program && arc->place == program->chunk.offset) {
        /* A whole stack that starts in the program starts at the entry point already. */
        bool is_outermost = parent < index && slots[parent].caller == NO_CALLER && !slot->site;
        slot->caller = is_outermost ? NO_CALLER : slot->site;
        slot->site = index;
        slot->address = arc->address;
    } else if (arc->place == GMON_PLACE_THREAD) {
        slot->caller = NO_CALLER;
    }
    slots[slot->site].weight += gmon_counter_read(&arc->weight);
}

static void place_arcs(struct slot *slots, const struct gmon_header *header, uint32_t size,
                       const struct gmon_module *program)
{
    slots[0].address = program ? program->entry : 0;
    slots[0].weight = gmon_counter_read(&header->dropped_weight);
    GMON_FOR_EACH_ENTRY (const struct gmon_arc, arc, GMON_CHUNK_ARCS, header, size)
        place_arc(slots, header, arc, program);
}

static void set_tally(struct gmon_tally *tally, uint64_t from, uint64_t to, uint64_t amount)
{
    tally->from = from;
    tally->to = to;
    tally->amount = amount;
}

static size_t collect_hits(const struct slot *slots, size_t count, struct gmon_tally *hits)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        if (slots[i].weight)
            set_tally(&hits[found++], slots[i].address, 0, slots[i].weight);
    return found;
}

/* Callees come after their callers, so going backwards finds each weight already inclusive. */
static size_t collect_sampled_arcs(struct slot *slots, size_t count, struct gmon_tally *arcs)
{
    size_t found = 0;

    for (size_t i = count - 1; i > 0; i--) {
        if (!slots[i].weight || slots[i].caller == NO_CALLER)
            continue;
        struct slot *caller = &slots[slots[i].caller];
        caller->weight += slots[i].weight;
        set_tally(&arcs[found++], caller->address, slots[i].address, slots[i].weight);
    }
    return found;
}

/* With null `arcs`, only counts them. A caller outside the program is the entry point. */
static size_t collect_calls(const struct gmon_header *header, uint32_t size,
                            const struct gmon_module *program, struct gmon_tally *arcs)
{
    size_t found = 0;

    GMON_FOR_EACH_ENTRY (const struct gmon_counter, counter, GMON_CHUNK_COUNTERS, header, size) {
        if (counter->kind != GMON_COUNTER_CALL || counter->place[1] != program->chunk.offset)
            continue;
        if (arcs)
            set_tally(&arcs[found],
                      counter->place[0] == program->chunk.offset ? counter->address[0]
                                                                 : program->entry,
                      counter->address[1], gmon_counter_calls(counter));
        found++;
    }
    return found;
}

bool gmon_merge(const struct gmon_header *header, uint32_t size, void *scratch,
                struct gmon_sink sink)
{
    size_t count = slot_count(size);
    struct slot *slots = scratch;
    struct gmon_tally *tallies = (void *)(slots + count);
    const struct gmon_module *program = find_program(header, size);
    bool has_calls = program && collect_calls(header, size, program, NULL);
    struct gmon_writer writer;

    gmon_writer_open(&writer, sink, header);
    place_arcs(slots, header, size, program);
    gmon_writer_begin(&writer, has_calls);
    gmon_tallies_write_histogram(&writer, tallies, collect_hits(slots, count, tallies));
    gmon_tallies_write_arcs(&writer, tallies,
                            has_calls ? collect_calls(header, size, program, tallies)
                                      : collect_sampled_arcs(slots, count, tallies));
    return gmon_writer_end(&writer);
}
