/* The PlayStation 2 port. A program that is built with -pg needs nothing from here. */
#ifndef GMON_PS2_H
#define GMON_PS2_H

#include "gmonport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As in ps2sdk's ps2prof.h. gprof_start throws away a profile that is running, and gprof_stop does
 * nothing if there is none. */
#ifndef __PS2PROF_H__
void gprof_start(void);
void gprof_stop(const char *filename, int should_dump);
#endif

/* What gprof_start sets up with, unless the program has called gmon_setup. The library's has a
 * buffer of 512 KiB; a program may define its own. */
extern const struct gmon_settings gmon_gprof_settings;

/* Makes gmon.out a 4.4BSD file, which is half as large as the code. It cannot be appended to, so a
 * profile that has been flushed stays a GNU one. */
void gmon_use_bsd_format(bool wanted);

#ifdef __cplusplus
}
#endif

#endif
