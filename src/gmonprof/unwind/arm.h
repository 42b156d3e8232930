#ifndef GMONPROF_ARM_H
#define GMONPROF_ARM_H

#include "unwind/rule.h"

bool arm_is_thumb_call(guint32 first, guint32 second);

/* Of the direct call that returns to `link`, or 0. */
guint32 arm_call_target(const struct binary *binary, guint32 link);

#endif
