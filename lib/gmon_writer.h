/* Writes the gmon.out format that GNU gprof reads. Allocates nothing. */
#ifndef GMON_WRITER_H
#define GMON_WRITER_H

#include "port.h"

enum {
    GMON_OUT_RATE = 1000,       /* histogram counts per second */
    GMON_OUT_QUANTUM = 1000000, /* nanoseconds per count */
    GMON_OUT_RECORD_SPAN = 512, /* gprof refuses records that overlap in part: they sit on a grid */
    GMON_OUT_BIN_SPAN = 2,
};

/* In the header's spare bytes, which gprof ignores, of a file whose arcs are not call counts. */
#define GMON_OUT_SAMPLED_MARK "sampled ms"

/* An amount at an address, or between two. */
struct gmon_tally {
    uint64_t from;
    uint64_t to;
    uint64_t amount;
};

struct gmon_writer {
    struct gmon_sink sink;
    uint8_t address_size;
    bool big_endian;
    bool arcs_are_calls;
    bool failed; /* the sink refused a write; nothing more is sent */
    uint8_t pending_size;
    uint8_t pending[64];
};

/* Call these once each, in this order. The two that take tallies reorder and overwrite them. */
void gmon_writer_begin(struct gmon_writer *writer, bool arcs_are_calls);
/* `from` is an address and `amount` is in nanoseconds. */
void gmon_writer_histogram(struct gmon_writer *writer, struct gmon_tally *hits, size_t count);
/* `amount` is in calls, or else in nanoseconds. */
void gmon_writer_arcs(struct gmon_writer *writer, struct gmon_tally *arcs, size_t count);
bool gmon_writer_end(struct gmon_writer *writer);

#endif
