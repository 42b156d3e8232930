/* Merges a recording's tables into one gmon.out for its program.
 *
 * gprof knows only the program's symbols. So time in a library or a PLT stub goes to the call site
 * in the program, and the entry point takes the time and the calls that have no such site. Each
 * stack adds its weight to all its arcs, which makes gprof's inclusive times exact. But if the
 * program's calls were counted, the arcs are those counts. */
#ifndef GMON_MERGE_H
#define GMON_MERGE_H

#include "recording.h"

/* The bytes of scratch memory needed to merge the first `size` bytes of a recording. */
size_t gmon_merge_scratch_size(uint32_t size);

/* `scratch` is zeroed and aligned to 8 bytes. Writers may be at work if `size` is settled. Safe in
 * a signal handler if the sink is. False if the sink failed. */
bool gmon_merge(const struct gmon_header *header, uint32_t size, void *scratch,
                struct gmon_sink sink);

#endif
