/* Knows the programs whose run would replace the very profile that they are there to read.
 *
 * Callers: start.c, for a run's first process.
 * Context: start-up.
 * Holding: nothing. */
#ifndef PRELOAD_READERS_H
#define PRELOAD_READERS_H

#include <stdbool.h>

/* gprof or gmonprof. */
bool readers_is_known_tool(void);

/* Any program that is given one of the files that it would replace, or is piped from a reader.
 * Needs the settings, and may wait a moment for the other end of the pipe to start. */
bool readers_is_fed_profile(void);

#endif
