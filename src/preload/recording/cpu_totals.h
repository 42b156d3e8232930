/* Enters in the recording how much CPU time the process and its children have used.
 *
 * Callers: sample/ now and then, and lifecycle/.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_CPU_TOTALS_H
#define PRELOAD_CPU_TOTALS_H

void cpu_totals_restart(void);

/* The recording must be open. */
void cpu_totals_update(void);

#endif
