/* Makes chunks to go at the end of a finished recording. `offset` is where each will be in that. */
#ifndef GMONPROF_CHUNKS_H
#define GMONPROF_CHUNKS_H

#include "model/profile.h"

void chunks_add_note(GByteArray *out, guint32 offset, enum gmon_note_key key, const char *text);

/* Adds nothing if they are empty. `place` is their module's. */
void chunks_add_names(GByteArray *out, guint32 offset, guint32 place, const struct names *names);

#endif
