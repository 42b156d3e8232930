/* Alone in its file, so that a program with settings of its own does not get this buffer. */
#include "gmon_ps2.h"

static uint64_t buffer[(512 << 10) / sizeof(uint64_t)];

const struct gmon_settings gmon_gprof_settings = {.buffer = buffer, .buffer_size = sizeof buffer};
