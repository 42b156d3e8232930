/* Brings a recording from a machine of the other byte order into ours. */
#ifndef GMONPROF_BYTE_ORDER_H
#define GMONPROF_BYTE_ORDER_H

#include "format.h"

/* Neither does anything to a recording in our order. The header keeps its `big_endian`, which says
 * what the program was. Convert it first, then the first `size` bytes of the recording. */
void byte_order_convert_header(struct gmon_header *header);
void byte_order_convert_chunks(struct gmon_header *header, uint32_t size);

#endif
