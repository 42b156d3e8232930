/* What one of QEMU's threads writes in the recording.
 *
 * Callers: bursts.c.
 * Context: the thread that acquired the tables, which is their one writer.
 * Holding: nothing. */
#ifndef GMONQEMU_TABLES_H
#define GMONQEMU_TABLES_H

#include "blocks.h"

struct tables;

/* For the calling thread. Null if there is no recording. */
struct tables *tables_acquire(void);
void tables_release(struct tables *tables);

/* For one process of a whole system. They are released with `tables`. */
struct tables *tables_of_process(struct tables *tables, const struct residence *process);

/* In a forked child. */
void tables_forget(void);

bool tables_are_paused(const struct tables *tables);

/* Takes the name that the calling thread has now. */
void tables_rename(struct tables *tables);

/* Adds `weight` to each of the first `count` instructions, and `samples` to the first. */
void tables_charge(struct tables *tables, const struct block *block, guint count, guint64 weight,
                   guint32 samples);
void tables_charge_pause(struct tables *tables, guint64 weight);

/* Both blocks are of one binary. */
void tables_count_range(struct tables *tables, const struct block *first, const struct block *last);
void tables_count_branch(struct tables *tables, const struct block *from, const struct block *to);

#endif
