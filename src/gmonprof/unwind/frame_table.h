/* Rules from .debug_frame and .eh_frame. libdw runs these only for machines that it has a back end
 * for, which SH and MIPS are not. */
#ifndef GMONPROF_FRAME_TABLE_H
#define GMONPROF_FRAME_TABLE_H

#include "unwind/rule.h"

struct frame_table;

struct frame_table *frame_table_read(struct binary *binary, const struct processor *processor);

/* Its base is BASE_UNKNOWN if the table has none that can be used. */
struct frame_rule frame_table_find(const struct frame_table *table, guint32 address);

#endif
