/* Reads recordings into the model, trusting none of their bytes. */
#ifndef GMONPROF_RECORDING_READER_H
#define GMONPROF_RECORDING_READER_H

#include "model/profile.h"
#include "symbols/symbolize.h"

struct recording_source {
    const char *file;
    const struct symbol_options *symbols; /* for a port's recording, which names no program */
    bool is_live;
};

/* Checks the header at the start of `bytes`, and gives it in our byte order. */
bool recording_parse_header(const void *bytes, gsize size, const char *file,
                            struct gmon_header *header, GError **error);

/* Adds each recording in `bytes`, which are aligned to 8 and are changed. Damage gives a warning
 * as long as the first header can be read. */
bool recording_parse(struct profile *profile, guint8 *bytes, gsize size,
                     const struct recording_source *source, GError **error);

#endif
