/* Turns amounts at addresses, in any order, into the records of a gmon.out. */
#ifndef GMON_TALLIES_H
#define GMON_TALLIES_H

#include "gmon_writer.h"

/* An amount at an address, or between two. */
struct gmon_tally {
    uint64_t from;
    uint64_t to;
    uint64_t amount;
};

/* Both reorder and overwrite the tallies. Here `from` is an address, `amount` a weight. */
void gmon_tallies_write_histogram(struct gmon_writer *writer, struct gmon_tally *hits,
                                  size_t count);
/* After the histogram. `amount` is in calls, or else a weight. */
void gmon_tallies_write_arcs(struct gmon_writer *writer, struct gmon_tally *arcs, size_t count);

#endif
