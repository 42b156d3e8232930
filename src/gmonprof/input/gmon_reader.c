#include "input/gmon_reader.h"

#include "gmon_writer.h"
#include "symbols/elf_tables.h"

#include <math.h>
#include <string.h>

enum { GNU_VERSION = 1, GNU_HEADER_SIZE = 20, GNU_SPARE_OFFSET = 8, BSD_VERSION = 0x00051879 };
enum { TAG_HISTOGRAM, TAG_ARC };
enum { DIMENSION_SIZE = 16, BSD_SPARE_SIZE = 12, MOST_PARTS = 64 };

/* Weeks of nothing but calls: more is damage. */
#define MOST_CALLS (G_GUINT64_CONSTANT(1) << 50)

struct reader {
    struct profile *profile;
    struct process *process;
    struct binary *program;
    guint32 thread;
    const guint8 *bytes;
    gsize size;
    gsize at;
    bool is_short; /* a read went past the end */
    bool arcs_are_calls;
    guint64 hits;
    guint64 hits_in_program;
};

struct histogram {
    guint64 low;
    guint64 high;
    guint64 bins;
    unsigned bin_size;
    guint32 rate;
};

static bool skip(struct reader *reader, gsize size)
{
    reader->is_short |= size > reader->size - reader->at;
    reader->at = reader->is_short ? reader->size : reader->at + size;
    return !reader->is_short;
}

static guint64 take(struct reader *reader, unsigned size)
{
    return skip(reader, size)
               ? elf_number(reader->bytes + reader->at - size, size, reader->program->big_endian)
               : 0;
}

static guint64 take_address(struct reader *reader)
{
    return take(reader, reader->program->address_size);
}

static bool is_gnu(const guint8 *bytes, gsize size)
{
    return size >= strlen("gmon") && !memcmp(bytes, "gmon", strlen("gmon"));
}

static bool is_bsd(const guint8 *bytes, gsize size, unsigned address_size, bool big_endian)
{
    gsize offset = 2 * address_size + 4;

    return size >= offset + 4 && elf_number(bytes + offset, 4, big_endian) == BSD_VERSION;
}

bool gmon_looks_like(const guint8 *bytes, gsize size)
{
    return is_gnu(bytes, size) || is_bsd(bytes, size, 4, false) || is_bsd(bytes, size, 4, true) ||
           is_bsd(bytes, size, 8, false) || is_bsd(bytes, size, 8, true);
}

/* A bin may span functions. As in gprof each gets its part, but padding between them gets none. */
static void add_bin(struct reader *reader, const struct histogram *histogram, guint64 bin,
                    guint64 count)
{
    double width = (double)(histogram->high - histogram->low) / (double)histogram->bins;
    guint parts = (guint)CLAMP(round(width / 2), 1, MOST_PARTS);
    guint64 addresses[MOST_PARTS] = {0};
    guint found = 0;

    for (guint i = 0; i < parts; i++) {
        double offset = width * ((double)bin + (i + 0.5) / parts);
        addresses[found] = histogram->low + (guint64)MIN(offset, (double)G_MAXINT64);
        found += binary_find_symbol(reader->program, addresses[found]) != NULL;
    }
    if (!found) { /* a function may end with the bin's first byte */
        addresses[0] = histogram->low + (guint64)MIN(width * (double)bin, (double)G_MAXINT64);
        found = binary_find_symbol(reader->program, addresses[0]) != NULL;
    }
    reader->hits += count;
    reader->hits_in_program += found ? count : 0;
    found = MAX(found, 1);

    guint64 unit = process_counts_instructions(reader->process) ? 1000000 : (guint64)NS_PER_SECOND;
    guint64 weight = count * unit / histogram->rate;
    for (guint i = 0; i < found; i++) {
        struct node node = {
            .weight = weight / found + (i < weight % found),
            .samples = (guint32)(count / found + (i < count % found)),
            .parent = NO_NODE,
            .site = profile_site(reader->profile, reader->process->program, addresses[i])->id,
            .thread = reader->thread,
        };
        profile_add_node(reader->profile, node);
    }
}

static bool read_bins(struct reader *reader, struct histogram histogram)
{
    if (reader->is_short ||
        (histogram.bins && (histogram.high <= histogram.low || !histogram.rate)))
        return false;
    reader->process->header.rate = histogram.rate;
    for (guint64 bin = 0; bin < histogram.bins && !reader->is_short; bin++) {
        guint64 count = take(reader, histogram.bin_size);
        if (count)
            add_bin(reader, &histogram, bin, count);
    }
    return !reader->is_short;
}

/* `from` is a return address, which glibc rounds down; the call is in the same function as it. */
static bool read_arc(struct reader *reader, unsigned count_size)
{
    guint64 from = take_address(reader);
    guint64 to = take_address(reader);
    guint64 count = take(reader, count_size);

    if (count > MOST_CALLS)
        return false;
    if (count && reader->arcs_are_calls) {
        struct module *program = reader->process->program;
        struct call call = {reader->process, profile_site(reader->profile, program, from),
                            profile_site(reader->profile, program, to), count};
        g_array_append_val(reader->profile->calls, call);
    }
    return !reader->is_short;
}

static bool read_gnu_record(struct reader *reader)
{
    guint64 tag = take(reader, 1);

    if (tag != TAG_HISTOGRAM)
        return tag == TAG_ARC && read_arc(reader, 4);
    struct histogram histogram = {.bin_size = 2};
    histogram.low = take_address(reader);
    histogram.high = take_address(reader);
    histogram.bins = take(reader, 4);
    histogram.rate = (guint32)take(reader, 4);
    if (!skip(reader, DIMENSION_SIZE))
        return false;
    if (!memcmp(reader->bytes + reader->at - DIMENSION_SIZE, GMON_OUT_INSTRUCTIONS,
                sizeof GMON_OUT_INSTRUCTIONS))
        reader->process->header.clock = GMON_CLOCK_INSTRUCTIONS;
    return read_bins(reader, histogram);
}

static bool read_gnu(struct reader *reader)
{
    reader->arcs_are_calls = memcmp(reader->bytes + GNU_SPARE_OFFSET, GMON_OUT_SAMPLED_MARK,
                                    strlen(GMON_OUT_SAMPLED_MARK)) != 0;
    reader->at = GNU_HEADER_SIZE;
    while (reader->at < reader->size)
        if (!read_gnu_record(reader))
            return false;
    return true;
}

static bool read_bsd(struct reader *reader)
{
    struct histogram histogram = {.bin_size = 2};

    histogram.low = take_address(reader);
    histogram.high = take_address(reader);
    guint64 end = take(reader, 4);
    skip(reader, 4);
    histogram.rate = (guint32)take(reader, 4);
    if (!skip(reader, BSD_SPARE_SIZE) || end < reader->at)
        return false;
    /* ps2sdk has a 32-bit bin for each instruction, so its bins are as large as the code. */
    if (reader->program->machine == EM_MIPS && end - reader->at >= histogram.high - histogram.low)
        histogram.bin_size = 4;
    histogram.bins = (end - reader->at) / histogram.bin_size;
    if (!read_bins(reader, histogram) || !skip(reader, end - reader->at))
        return false;
    reader->arcs_are_calls = true;
    while (reader->at < reader->size)
        if (!read_arc(reader, reader->program->address_size))
            return false;
    return true;
}

static bool check_header(const guint8 *bytes, gsize size, const char *file,
                         const struct binary *program, GError **error)
{
    if (is_gnu(bytes, size) && size < GNU_HEADER_SIZE)
        return FAIL(error, "%s: the file is cut short inside its header", file);
    if (is_gnu(bytes, size) ? elf_number(bytes + 4, 4, program->big_endian) == GNU_VERSION
                            : is_bsd(bytes, size, program->address_size, program->big_endian))
        return true;
    return FAIL(
        error, "%s: of an unknown version, or not from a %u-bit %s-endian program such as %s", file,
        8U * program->address_size, program->big_endian ? "big" : "little", program->path);
}

bool gmon_parse(struct profile *profile, const guint8 *bytes, gsize size, const char *file,
                struct binary *program, GError **error)
{
    if (!check_header(bytes, size, file, program, error))
        return false;

    const struct gmon_header header = {
        .big_endian = program->big_endian, .address_size = program->address_size, .finished = true};
    struct reader reader = {.profile = profile, .program = program, .bytes = bytes, .size = size};
    g_autofree struct gmon_module *record = binary_describe(program);
    reader.process = profile_add_process(profile, &header, file);
    reader.process->is_gmon_out = true;
    reader.process->program = profile_module(profile, reader.process, record);
    profile_label_process(profile, reader.process);
    reader.thread = profile_add_thread(profile, reader.process, 0, "[all]");

    if (!(is_gnu(bytes, size) ? read_gnu(&reader) : read_bsd(&reader)))
        profile_warn(profile, "%s: the file is %s at byte %zu; showing what comes before", file,
                     reader.is_short ? "cut short" : "damaged, or has basic-block counts,",
                     reader.at);
    if (reader.hits_in_program < reader.hits / 2)
        profile_warn(profile,
                     "%s: most samples are in no function of %s; is it the program that ran?", file,
                     program->path);
    return true;
}
