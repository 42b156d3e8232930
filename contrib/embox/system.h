#ifndef GMON_SYSTEM_H
#define GMON_SYSTEM_H

#include "profiler.h"

#include "gmon_embox.h"

/* What gmon_embox_attach was given. */
extern const struct gmon_embox *gmon_system;

#endif
