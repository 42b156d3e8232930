/* The Cell SPU port. A program that is linked with -pg needs none of this. */
#ifndef GMON_SPU_H
#define GMON_SPU_H

#include "gmonport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets up, starts, and has __mcleanup called at exit. Under -pg, newlib's start-up code calls it.
 * Without, call it with main's first argument, or with 0 in a standalone program. If it fails, it
 * says why on standard error, and the program runs with no profiler. */
void __monstartup(unsigned long long context);

/* Writes the profile to gmon_spu_path() and shuts down. */
void __mcleanup(void);

/* Where __mcleanup writes, and so the path to give to gmon_flush. */
const char *gmon_spu_path(void);

/* If the program defines this, __monstartup lets it change the settings. */
void gmon_spu_configure(struct gmon_settings *settings);

/* Counting a call by DMA cancels a request for tag status that the MFC has not yet answered. A
 * program that calls functions meanwhile sets this, and each call then goes through the PPE. */
extern bool gmon_spu_avoids_dma;

#ifdef __cplusplus
}
#endif

#endif
