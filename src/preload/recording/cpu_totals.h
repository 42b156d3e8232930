/* Enters in the recording how much time has passed, and how much CPU time the process and its
 * children have used.
 *
 * Callers: sample/ and source/ now and then, and lifecycle/.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_CPU_TOTALS_H
#define PRELOAD_CPU_TOTALS_H

#include <stdint.h>

/* The first is for a new image or process, and the second for a reset. */
void cpu_totals_begin(void);
void cpu_totals_restart(void);

/* The recording must be open for these. The second enters only the time, from CLOCK_MONOTONIC. */
void cpu_totals_update(void);
void cpu_totals_note_time(uint64_t now);

/* When the span began, on that clock. */
uint64_t cpu_totals_start(void);

/* Such a time as one since the epoch. */
uint64_t cpu_totals_real_time(uint64_t now);

#endif
