#include "recording/pause.h"

#include "os/system_calls.h"
#include "pauses.h"
#include "publish.h"
#include "recording/cpu_totals.h"

#include <stdatomic.h>

#include "os/signal_safe.h"

enum { MOST_ANCESTORS = 4 };

struct ancestor {
    const uint64_t *order; /* in a view of its recording */
    _Atomic uint64_t last_order;
};

static struct ancestor ancestors[MOST_ANCESTORS];
SAMPLE_DATA static unsigned ancestor_count;
static bool is_timed;
static _Atomic(const uint64_t *) own_order;

/* The parent may go on to give an order before the child first runs. */
static THREAD_LOCAL uint64_t order_at_fork;

bool pause_is_on(void)
{
    return gmon_observe(storage_pause_word());
}

void pause_keep_running_time(bool keeps)
{
    is_timed = keeps;
}

SELDOM void pause_set(bool paused)
{
    struct gmon_pauses *pauses = storage_pauses;

    gmon_pauses_switch(&pauses->in_ticks, arch_ticks(), paused);
    if (is_timed)
        gmon_pauses_switch(&pauses->in_time, sys_clock(CLOCK_REALTIME), paused);
    gmon_publish(storage_pause_word(), paused);
}

void pause_order(bool paused)
{
    pause_set(paused);
    gmon_pauses_give_order(&storage_pauses->order, paused);
}

void pause_follow_orders(void)
{
    for (unsigned i = 0; i < ancestor_count; i++) {
        uint64_t order = gmon_counter_read(ancestors[i].order);
        if (order != ancestors[i].last_order &&
            atomic_exchange(&ancestors[i].last_order, order) != order)
            pause_set(order & 1);
    }
}

uint64_t pause_running_time(uint64_t now)
{
    return gmon_pauses_reading(gmon_counter_read(&storage_pauses->in_time),
                               cpu_totals_real_time(now));
}

void pause_before_fork(void)
{
    const struct gmon_span *view = own_order ? NULL : storage_view_span();

    if (view)
        own_order = &view->pauses.order;
    pause_follow_orders();
    order_at_fork = gmon_counter_read(&storage_pauses->order);
}

/* In a long line of forks, it follows the first few and its parent. */
void pause_enter_child(void)
{
    const uint64_t *order = atomic_exchange(&own_order, NULL);

    if (!order)
        return;
    if (ancestor_count == MOST_ANCESTORS)
        storage_drop_view(ancestors[--ancestor_count].order);
    ancestors[ancestor_count++] = (struct ancestor){order, order_at_fork};
}
