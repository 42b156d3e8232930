#include "gmon_writer.h"

enum { TAG_HISTOGRAM, TAG_ARC };
enum { GMON_OUT_VERSION = 1, SPARE_SIZE = 12, DIMENSION_SIZE = 15 };

static void flush(struct gmon_writer *writer)
{
    if (!writer->failed)
        writer->failed =
            !writer->sink.write(writer->sink.context, writer->pending, writer->pending_size);
    writer->pending_size = 0;
}

void gmon_writer_open(struct gmon_writer *writer, struct gmon_sink sink,
                      const struct gmon_header *header)
{
    writer->sink.write = sink.write; /* by field, since assigning a structure may call memcpy */
    writer->sink.context = sink.context;
    writer->address_size = header->address_size;
    writer->big_endian = header->big_endian != header->is_cross_endian;
    writer->counts_instructions = header->clock == GMON_CLOCK_INSTRUCTIONS;
    writer->failed = false;
    writer->pending_size = 0;
}

void gmon_writer_number(struct gmon_writer *writer, uintptr_t value, unsigned size)
{
    if (writer->pending_size + size > sizeof writer->pending)
        flush(writer);
    for (unsigned i = 0; i < size; i++, value >>= 8)
        writer->pending[writer->pending_size + (writer->big_endian ? size - 1 - i : i)] =
            (uint8_t)value;
    writer->pending_size = (uint8_t)(writer->pending_size + size);
}

static void put_text(struct gmon_writer *writer, const char *text, unsigned size)
{
    for (; size; size--, text += *text != '\0')
        gmon_writer_number(writer, (uint8_t)*text, 1);
}

void gmon_writer_begin(struct gmon_writer *writer, bool arcs_are_calls)
{
    writer->arcs_are_calls = arcs_are_calls;
    put_text(writer, "gmon", 4);
    gmon_writer_number(writer, GMON_OUT_VERSION, 4);
    put_text(writer, arcs_are_calls ? "" : GMON_OUT_SAMPLED_MARK, SPARE_SIZE);
}

void gmon_writer_range(struct gmon_writer *writer, uintptr_t low, uint32_t bins, uint32_t rate)
{
    gmon_writer_number(writer, TAG_HISTOGRAM, 1);
    gmon_writer_number(writer, low, writer->address_size);
    gmon_writer_number(writer, low + bins * GMON_OUT_BIN_SPAN, writer->address_size);
    gmon_writer_number(writer, bins, 4);
    gmon_writer_number(writer, rate, 4);
    put_text(writer, writer->counts_instructions ? GMON_OUT_INSTRUCTIONS : "seconds",
             DIMENSION_SIZE);
    put_text(writer, writer->counts_instructions ? "M" : "s", 1);
}

void gmon_writer_arc(struct gmon_writer *writer, uintptr_t from, uintptr_t to, uint32_t count)
{
    gmon_writer_number(writer, TAG_ARC, 1);
    gmon_writer_number(writer, from, writer->address_size);
    gmon_writer_number(writer, to, writer->address_size);
    gmon_writer_number(writer, count, 4);
}

bool gmon_writer_end(struct gmon_writer *writer)
{
    flush(writer);
    return !writer->failed;
}
