#include "slowest.h"

static struct slow_pass {
    uint32_t end;
    uint32_t span;
    uint32_t excess; /* 0 if the place is free */
} slowest[GMON_SLOWEST_PASSES];

static uint32_t notable; /* so many come first */

#define FOR_EACH_SLOW(slow)                                                                        \
    for (struct slow_pass *slow = slowest; slow < slowest + GMON_SLOWEST_PASSES; slow++)

void gmon_slowest_forget(void)
{
    gmon_zero(slowest, sizeof slowest);
    notable = 0;
}

static void swap(uint32_t *first, uint32_t *second)
{
    uint32_t kept = *first;

    *first = *second;
    *second = kept;
}

/* Those that are only a little slow give way to one that is far slower. */
static void put_notable_first(uint32_t greatest_excess)
{
    notable = 0;
    FOR_EACH_SLOW (slow) {
        struct slow_pass *place = &slowest[notable];
        if (slow->excess <= (slow->excess < greatest_excess / 4 ? slow->span / 2
                                                                : slow->span / GMON_NOTABLE_EXCESS))
            continue;
        swap(&slow->end, &place->end);
        swap(&slow->span, &place->span);
        swap(&slow->excess, &place->excess);
        notable++;
    }
}

/* It takes the place of the least slow, or of one inside it that made it slow. */
uint32_t gmon_slowest_add(uint32_t end, uint32_t span, uint32_t excess)
{
    struct slow_pass *least = slowest;
    uint32_t greatest_excess = excess;

    FOR_EACH_SLOW (slow) {
        if (end - slow->end < span && slow->span > span / 4 && excess > slow->excess / 2)
            slow->excess = 0;
        least = slow->excess < least->excess ? slow : least;
        greatest_excess = slow->excess > greatest_excess ? slow->excess : greatest_excess;
    }
    least->end = end;
    least->span = span;
    least->excess = excess;
    put_notable_first(greatest_excess);
    FOR_EACH_SLOW (slow)
        excess = slow->excess < excess ? slow->excess : excess;
    return excess;
}

bool gmon_slowest_has(uint32_t end)
{
    FOR_EACH_SLOW (slow)
        if (slow->end == end && slow->excess)
            return true;
    return false;
}

bool gmon_slowest_overlap(uint32_t end, uint32_t span)
{
    for (const struct slow_pass *slow = slowest; slow < slowest + notable; slow++)
        if (slow->end - (end - span) <= slow->span + span)
            return true;
    return false;
}
