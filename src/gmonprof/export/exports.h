/* The export formats. Each gives the same totals as a report. */
#ifndef GMONPROF_EXPORTS_H
#define GMONPROF_EXPORTS_H

#include "model/profile.h"
#include "port.h"

#include <stdio.h>

/* A failure to write is left on `out` for the caller to find. */
bool export_folded(struct profile *profile, FILE *out, GError **error);
bool export_csv(struct profile *profile, FILE *out, GError **error);
bool export_gmon(struct profile *profile, FILE *out, GError **error);
bool export_pprof(struct profile *profile, FILE *out, GError **error);
bool export_callgrind(struct profile *profile, FILE *out, GError **error);
bool export_speedscope(struct profile *profile, FILE *out, GError **error);

/* These need a timeline. */
bool export_speedscope_in_time(struct profile *profile, FILE *out, GError **error);
bool export_chrome(struct profile *profile, FILE *out, GError **error);

/* For compilers and BOLT. Each is for one binary. */
bool export_autofdo(struct profile *profile, FILE *out, GError **error);
bool export_profgen(struct profile *profile, FILE *out, GError **error);
bool export_bolt(struct profile *profile, FILE *out, GError **error);

/* A gmon.out, and an ELF file of nothing but symbols, over made-up addresses. */
bool export_gprof(struct profile *profile, FILE *out, FILE *symbols, GError **error);

/* Merges one recording in our byte order, as the library does at exit. */
void export_recording_as_gmon(const struct gmon_header *header, guint32 size, FILE *out);

struct gmon_sink export_sink(FILE *out);

/* For a format that holds one program: a process of the one with the most weight, or null. If there
 * are others, a warning gives the advice. */
const struct process *export_choose_process(struct profile *profile, const char *advice);

/* Sorts an array of gmon_tally by `to` and then `from`, and joins equal ones. */
void export_join_tallies(GArray *tallies);

#endif
