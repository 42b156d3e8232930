#include "tallies.h"

static bool precedes(const struct gmon_tally *a, const struct gmon_tally *b)
{
    return a->from != b->from ? a->from < b->from : a->to < b->to;
}

static void swap_words(uint64_t *a, uint64_t *b)
{
    uint64_t kept = *a;
    *a = *b;
    *b = kept;
}

/* By field, since assigning a structure may call memcpy. */
static void swap(struct gmon_tally *a, struct gmon_tally *b)
{
    swap_words(&a->from, &b->from);
    swap_words(&a->to, &b->to);
    swap_words(&a->amount, &b->amount);
}

static void sift_down(struct gmon_tally *heap, size_t at, size_t count)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(&heap[child], &heap[child + 1]);
        if (!precedes(&heap[at], &heap[child]))
            return;
        swap(&heap[at], &heap[child]);
    }
}

static void sort(struct gmon_tally *tallies, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(tallies, i, count);
    while (count > 1) {
        swap(&tallies[0], &tallies[--count]);
        sift_down(tallies, 0, count);
    }
}

/* Sorts, joins equal keys, turns amounts into counts and drops the zeros. Each remainder is carried
 * to the next address, so any range of addresses, such as a function, is right to within one. */
static size_t quantize(struct gmon_tally *tallies, size_t count, uint64_t quantum)
{
    uint64_t carried = quantum / 2;
    size_t kept = 0;

    sort(tallies, count);
    for (size_t i = 0; i < count; i++) {
        carried += tallies[i].amount;
        if (carried < quantum || (i + 1 < count && !precedes(&tallies[i], &tallies[i + 1])))
            continue;
        tallies[i].amount = carried / quantum;
        carried %= quantum;
        swap(&tallies[kept++], &tallies[i]);
    }
    return kept;
}

static uint64_t take_up_to(uint64_t *amount, uint64_t most)
{
    uint64_t taken = *amount < most ? *amount : most;
    *amount -= taken;
    return taken;
}

/* Writes what fits in 16 bits of each hit, and says whether any is left. gprof sums the records of
 * one range. */
static bool put_record(struct gmon_writer *writer, uint64_t low, struct gmon_tally *hits,
                       size_t count)
{
    uint32_t unit = writer->counts_instructions ? 1000000 : 1000000000;
    bool more = false;

    gmon_writer_range(writer, (uintptr_t)low, GMON_OUT_RECORD_SPAN / GMON_OUT_BIN_SPAN,
                      unit / writer->quantum);
    for (unsigned bin = 0; bin < GMON_OUT_RECORD_SPAN; bin += GMON_OUT_BIN_SPAN) {
        bool is_hit = count && hits->from == low + bin;
        gmon_writer_number(writer, is_hit ? (uint16_t)take_up_to(&hits->amount, UINT16_MAX) : 0, 2);
        if (is_hit) {
            more |= hits++->amount != 0;
            count--;
        }
    }
    return more;
}

/* A short run keeps every instruction, and a long one does not make a huge file. */
static uint32_t choose_quantum(const struct gmon_writer *writer, uint64_t total)
{
    enum { MOST_COUNTS = 10000000 };
    uint32_t quantum = writer->counts_instructions ? 1 : GMON_OUT_QUANTUM;

    while (quantum < GMON_OUT_QUANTUM && total > (uint64_t)quantum * MOST_COUNTS)
        quantum *= 10;
    return quantum;
}

void gmon_tallies_write_histogram(struct gmon_writer *writer, struct gmon_tally *hits, size_t count)
{
    uint64_t total = 0;

    for (size_t i = 0; i < count; i++) {
        hits[i].from &= ~(uint64_t)(GMON_OUT_BIN_SPAN - 1);
        hits[i].to = 0;
        total += hits[i].amount;
    }
    writer->quantum = choose_quantum(writer, total);
    count = quantize(hits, count, writer->quantum);
    if (!count) /* gprof fails on a file with no histogram */
        put_record(writer, 0, hits, 0);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t low = hits[first].from & ~(uint64_t)(GMON_OUT_RECORD_SPAN - 1);
        while (end < count && hits[end].from - low < GMON_OUT_RECORD_SPAN)
            end++;
        while (put_record(writer, low, hits + first, end - first) && !writer->failed)
            continue;
    }
}

void gmon_tallies_write_arcs(struct gmon_writer *writer, struct gmon_tally *arcs, size_t count)
{
    count = quantize(arcs, count, writer->arcs_are_calls ? 1 : writer->quantum);
    if (!count) /* nor does it take a file with no arc */
        gmon_writer_arc(writer, 0, 0, 0);
    for (size_t i = 0; i < count; i++)
        while (arcs[i].amount && !writer->failed)
            gmon_writer_arc(writer, (uintptr_t)arcs[i].from, (uintptr_t)arcs[i].to,
                            (uint32_t)take_up_to(&arcs[i].amount, UINT32_MAX));
}
