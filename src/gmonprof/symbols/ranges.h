/* Finds which of many address ranges holds an address. */
#ifndef GMONPROF_RANGES_H
#define GMONPROF_RANGES_H

#include <glib.h>

struct range {
    guint64 start;
    guint64 end;
    guint64 rank; /* among ranges that overlap, the highest wins */
    const void *value;
    guint64 furthest_end; /* of this and all earlier ranges */
};

GArray *ranges_new(void);
void ranges_add(GArray *ranges, guint64 start, guint64 end, guint64 rank, const void *value);

/* Call after adding and before finding. */
void ranges_sort(GArray *ranges);

/* Null if the address is outside them all. */
const struct range *ranges_find(const GArray *ranges, guint64 address);

/* The lowest start above the address, or G_MAXUINT64. */
guint64 ranges_next_start(const GArray *ranges, guint64 address);

#endif
