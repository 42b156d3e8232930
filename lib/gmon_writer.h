/* Writes the gmon.out format that GNU gprof reads. Allocates nothing. */
#ifndef GMON_WRITER_H
#define GMON_WRITER_H

#include "format.h"
#include "port.h"

enum {
    GMON_OUT_QUANTUM = 1000000, /* nanoseconds per count */
    GMON_OUT_RECORD_SPAN = 512, /* gprof refuses records that overlap in part: they sit on a grid */
    GMON_OUT_BIN_SPAN = 2,
};

/* In the header's spare bytes, which gprof ignores, of a file whose arcs are not call counts. */
#define GMON_OUT_SAMPLED_MARK "sampled ms"

#define GMON_OUT_INSTRUCTIONS "M instructions"

struct gmon_writer {
    struct gmon_sink sink;
    uint32_t quantum; /* the weight of a count, which the histogram sets */
    uint8_t address_size;
    bool big_endian;
    bool counts_instructions;
    bool arcs_are_calls;
    bool failed; /* the sink refused a write; nothing more is sent */
    uint8_t pending_size;
    uint8_t pending[64];
};

/* For the program and the clock of that recording. */
void gmon_writer_open(struct gmon_writer *writer, struct gmon_sink sink,
                      const struct gmon_header *header);

/* The file's header. Records that are appended to a file go without. */
void gmon_writer_begin(struct gmon_writer *writer, bool arcs_are_calls);

/* A histogram record, whose bins must follow as 2-byte numbers. */
void gmon_writer_range(struct gmon_writer *writer, uintptr_t low, uint32_t bins, uint32_t rate);
void gmon_writer_number(struct gmon_writer *writer, uintptr_t value, unsigned size);
void gmon_writer_arc(struct gmon_writer *writer, uintptr_t from, uintptr_t to, uint32_t count);
bool gmon_writer_end(struct gmon_writer *writer);

#endif
