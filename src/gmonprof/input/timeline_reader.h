/* Reads when each sample, wait and pass through a block took place, and how long the passes took.
 */
#ifndef GMONPROF_TIMELINE_READER_H
#define GMONPROF_TIMELINE_READER_H

#include "model/profile.h"

/* What the references in a recording have become. */
struct recording_parts {
    const struct gmon_header *header;
    guint32 size;
    struct site *(*find_site)(void *context, guint32 place, guint64 address);
    guint32 (*find_node)(void *context, guint32 subject); /* or NO_NODE */
    void *context;
    GHashTable *traces; /* their sites, by offset; counts_read sets this and the next */
    guint64 ticks_per_second;
};

/* Call before counts_read. */
void timeline_read_heading(struct process *process, const struct recording_parts *parts);

/* Adds a block's histogram and slowest passes. False if it lacks some of the passes. */
bool timeline_read_lengths(struct process *process, const struct recording_parts *parts,
                           const struct gmon_counter *counter, const struct site *block,
                           bool wants_passes);

/* The times are from the process's own start, until timeline_align. */
void timeline_read_moments(struct process *process, const struct recording_parts *parts);

#endif
