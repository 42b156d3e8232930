#include "symbols/ranges.h"

/* Bounds the cost of a range that covers very many others. */
enum { MOST_OVERLAPS = 4096 };

GArray *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct range));
}

void ranges_add(GArray *ranges, guint64 start, guint64 end, guint64 rank, const void *value)
{
    const struct range range = {start, end, rank, value, 0};

    if (start < end)
        g_array_append_val(ranges, range);
}

static int by_start(gconstpointer first, gconstpointer second)
{
    const struct range *a = first;
    const struct range *b = second;

    return (a->start > b->start) - (a->start < b->start);
}

void ranges_sort(GArray *ranges)
{
    guint64 furthest = 0;

    g_array_sort(ranges, by_start);
    for (guint i = 0; i < ranges->len; i++) {
        struct range *range = &g_array_index(ranges, struct range, i);
        furthest = MAX(furthest, range->end);
        range->furthest_end = furthest;
    }
}

static guint count_starts_up_to(const GArray *ranges, guint64 address)
{
    guint count = 0;

    for (guint high = ranges->len; count < high;) {
        guint middle = count + (high - count) / 2;
        if (g_array_index(ranges, struct range, middle).start <= address)
            count = middle + 1;
        else
            high = middle;
    }
    return count;
}

guint64 ranges_next_start(const GArray *ranges, guint64 address)
{
    guint next = count_starts_up_to(ranges, address);

    return next < ranges->len ? g_array_index(ranges, struct range, next).start : G_MAXUINT64;
}

const struct range *ranges_find(const GArray *ranges, guint64 address)
{
    const struct range *all = (const void *)ranges->data;
    const struct range *best = NULL;
    guint after = count_starts_up_to(ranges, address);

    for (guint i = after; i-- > 0 && all[i].furthest_end > address && after - i <= MOST_OVERLAPS;)
        if (address < all[i].end && (!best || all[i].rank > best->rank))
            best = &all[i];
    return best;
}
