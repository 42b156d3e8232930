/* What the functions of gmonprof.h do, each as its namesake there says.
 *
 * Callers: wrap/api.c.
 * Context: any thread, the host's signal handlers included; never our own handler.
 * Holding: nothing. */
#ifndef PRELOAD_CONTROL_H
#define PRELOAD_CONTROL_H

#include "traces.h"

#include <stdbool.h>

/* The first reaches the processes that this one has forked. */
void control_set_paused(bool paused);
void control_set_paused_alone(bool paused);
void control_reset(void);
int control_stop(const char *path);
bool control_trace_enable(const char *name, bool enabled);
void control_trace_reset(const char *name);
bool control_trace_read(const char *name, struct gmon_figures *figures);
size_t control_trace_list(gmon_visitor visit, void *context);
double control_resolution_ns(void);

#endif
