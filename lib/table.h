/* An arc table: a tree of whole stacks, keyed by (parent arc, code address).
 *
 * A table has one writer at a time and takes no lock. Readers may run beside the writer. Every
 * function is safe in a signal handler or interrupt. */
#ifndef GMON_TABLE_H
#define GMON_TABLE_H

#include "recording.h"

struct gmon_frame {
    uint64_t address;
    uint32_t place;
};

/* Zeroed but for `arena`, a table is empty. */
struct gmon_table {
    struct gmon_arena *arena;
    struct gmon_arcs *open_chunk;
    uint32_t room; /* arcs that the open chunk holds */
    uint32_t roots;
    bool holds_waits; /* and not stacks */
};

/* Finds or adds a stack, innermost frame first, under a gmon_thread, and returns its last arc.
 * In an arena that is nearly full a new stack keeps only its innermost frame, marked as cut. In a
 * full one the result is 0. */
uint32_t gmon_table_find(struct gmon_table *table, uint32_t thread, const struct gmon_frame *frames,
                         size_t depth);

/* One step of the same, from an arc of this table. From 0, the frame is a thread's. */
uint32_t gmon_table_child(struct gmon_table *table, uint32_t parent,
                          const struct gmon_frame *frame);

/* The same, but 0 if the table does not have it yet. */
uint32_t gmon_table_known_child(struct gmon_table *table, uint32_t parent,
                                const struct gmon_frame *frame);

/* Adds to an arc of this table. Arc 0 counts the weight as dropped. */
void gmon_table_charge(struct gmon_table *table, uint32_t arc, uint64_t weight, uint32_t samples);

/* Takes all the weight off every table of the recording. None may be written meanwhile. */
void gmon_tables_reset(struct gmon_header *header);

/* The reverse of gmon_table_find, for an arc of any table in the arena. Returns the depth. */
size_t gmon_arc_frames(const struct gmon_arena *arena, uint32_t arc, struct gmon_frame *frames,
                       size_t capacity);

#endif
