/* Reads a gmon.out that anyone wrote: the GNU and 4.4BSD layouts, of either width and byte order.
 */
#ifndef GMONPROF_GMON_READER_H
#define GMONPROF_GMON_READER_H

#include "model/profile.h"
#include "symbols/binary.h"

bool gmon_looks_like(const guint8 *bytes, gsize size);

/* The file says neither what it profiled nor how wide its addresses are; `program` does. */
bool gmon_parse(struct profile *profile, const guint8 *bytes, gsize size, const char *file,
                struct binary *program, GError **error);

#endif
