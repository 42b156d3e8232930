/* Names as a recording and the cache hold them. docs/format.md has the layout. */
#ifndef GMONPROF_NAMES_FORMAT_H
#define GMONPROF_NAMES_FORMAT_H

#include "model/names.h"

/* Null if there is nothing to keep, or more than a reader would take. */
GByteArray *names_pack(const struct names *names);

/* Offers to `names` all that the bytes hold, trusting none of them. False if they are damaged. */
bool names_unpack(struct names *names, GStringChunk *strings, const void *bytes, gsize size);

#endif
