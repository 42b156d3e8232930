/* Loads libunwind, and has it prove itself before it is trusted.
 *
 * Callers: lifecycle/.
 * Context: start-up.
 * Holding: nothing. */
#ifndef PRELOAD_LIBUNWIND_START_H
#define PRELOAD_LIBUNWIND_START_H

/* Says why if it fails. */
void libunwind_start(void);

#endif
