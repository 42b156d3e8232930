/* The export formats. Each has a file of its own, and gives the same totals as a report. */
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

/* A gmon.out, and an ELF file of nothing but symbols, over made-up addresses. */
bool export_gprof(struct profile *profile, FILE *out, FILE *symbols, GError **error);

/* Merges one recording in our byte order, as the library does at exit. */
void export_recording_as_gmon(const struct gmon_header *header, guint32 size, FILE *out);

struct gmon_sink export_sink(FILE *out);

#endif
