/* Times blocks that simply nest, at a fifth of the stopwatch's cost. Anything else, such as
 * recursion, a longjmp, another stack or a pause, hands the open ones over to the stopwatch. */
#include "passes.h"
#include "steps.h"
#include "timing.h"

/* They are there whenever there are stacks. */
#pragma weak gmon_pass_gate
#pragma weak gmon_passes_keep
#pragma weak gmon_steps
#pragma weak gmon_steps_count_further_on

enum { DEEPEST = 8, LARGEST_STEP = 1024, KNOWN_SITES = 32 };

struct open_block {
    struct gmon_site *site;
    struct gmon_counter *counter;
    uint32_t sp;
    uint32_t hook_site;
    uint32_t start; /* the low half of the clock of blocks */
    uint32_t inner; /* the time of the blocks in it that have ended */
};

/* One structure, since each address that Thumb code needs is a slow read of the cartridge. */
static struct {
    struct gmon_quick_clock clock;
    struct open_block *next;
    struct open_block blocks[DEEPEST + 1]; /* the first is never used, and has no site */
    struct known_site {
        struct gmon_site *site;
        struct gmon_counter *counter;
    } known[KNOWN_SITES]; /* that are on, while this way is allowed */
} quick = {.next = quick.blocks + 1};

struct gmon_quick_clock *const gmon_quick_clock = &quick.clock;

/* `count` is the timer's. */
GMON_ALWAYS_INLINE uint32_t time_at(uint32_t count)
{
    return quick.clock.restarted_at + (uint16_t)(count - quick.clock.first_count) -
           (uint32_t)gmon_timing.time_stopped;
}

typedef uint32_t __attribute__((may_alias)) half;

/* EWRAM is slow, so the upper half is touched only for a carry. */
GMON_ALWAYS_INLINE void add(uint64_t *sum, uint32_t amount)
{
    half *halves = (half *)sum;
    uint32_t low = halves[0] += amount;

    if (low < amount)
        halves[1]++;
}

GMON_ALWAYS_INLINE void leave_out_hook(uint32_t first_count)
{
    add(&gmon_timing.time_stopped, (uint16_t)(quick.clock.timer->count - first_count));
}

GMON_ALWAYS_INLINE struct known_site *place_of(const struct gmon_site *site)
{
    return &quick.known[(uintptr_t)site / sizeof *site % KNOWN_SITES];
}

GMON_ALWAYS_INLINE bool begin(struct gmon_site *site, uint32_t sp, uint32_t hook_site)
{
    uint32_t count = quick.clock.timer->count;
    struct open_block *block = quick.next;
    struct gmon_counter *counter = place_of(site)->counter;

    if (__builtin_expect(place_of(site)->site != site || counter->open_calls ||
                             block == quick.blocks + DEEPEST + 1 ||
                             (block[-1].sp - sp >= LARGEST_STEP && block[-1].site),
                         0))
        return false;
    quick.next = block + 1;
    block->site = site;
    block->counter = counter;
    block->sp = sp;
    block->hook_site = hook_site;
    block->inner = 0;
    counter->open_calls = 1;
    add(&counter->amounts.calls, 1);
    block->start = time_at(count);
    leave_out_hook(count);
    return true;
}

__attribute__((noinline)) static void begin_unknown(struct gmon_site *site, uint32_t sp,
                                                    uint32_t hook_site)
{
    uint32_t mask = gmon_port_mask();
    struct gmon_counter *counter =
        site->state && site->state == gmon_timing.quick_state
            ? gmon_counters_find(&gmon_timing.counters, 0, (uintptr_t)site)
            : NULL;

    if (counter)
        *place_of(site) = (struct known_site){site, counter};
    bool has_begun = counter && begin(site, sp, hook_site);
    gmon_port_unmask(mask);
    if (!has_begun)
        gmon_block_begin(site, sp, hook_site);
}

void gmon_linked_begin(struct gmon_site *site)
{
    uint32_t mask = gmon_port_mask();
    bool has_begun = begin(site, GMON_CALLER_SP(), GMON_RETURN_ADDRESS());

    gmon_port_unmask(mask);
    if (!has_begun)
        begin_unknown(site, GMON_CALLER_SP(), GMON_RETURN_ADDRESS());
}

__attribute__((noinline)) static void keep_pass(uint32_t trace, uint32_t end, uint32_t length,
                                                uint32_t excess)
{
    uint64_t near = gmon_profiler.restarted_at - gmon_timing.time_stopped;

    gmon_passes_keep(trace, near + (uint64_t)(int32_t)(end - (uint32_t)near), length, excess);
}

GMON_ALWAYS_INLINE void count_pass(struct gmon_counter *counter, uint32_t end, uint32_t length)
{
    uint32_t excess = gmon_pass_excess(counter, length);

    if (__builtin_expect(gmon_pass_is_wanted(end, length, excess), 0))
        keep_pass(counter->place[1], end, length, excess);
    gmon_steps_count(counter->place[1], gmon_short_length_step(length));
}

void gmon_linked_end(struct gmon_site *site)
{
    uint32_t mask = gmon_port_mask();
    uint32_t count = quick.clock.timer->count;
    struct open_block *block = quick.next - 1;

    if (__builtin_expect(block->site != site, 0)) {
        gmon_port_unmask(mask);
        gmon_block_end(site, GMON_CALLER_SP());
        return;
    }
    quick.next = block;
    uint32_t length = time_at(count) - block->start;
    if (__builtin_expect((int32_t)length < 0, 0)) /* the timer has come full circle */
        length = block->inner;
    block[-1].inner += length;

    struct gmon_counter *counter = block->counter;
    counter->open_calls = 0;
    add(&counter->amounts.total, length);
    add(&counter->amounts.self, length - block->inner);
    if (__builtin_expect(length > *(half *)&counter->longest, 0) && !((half *)&counter->longest)[1])
        counter->longest = length;
    if (quick.clock.stacks)
        count_pass(counter, block->start + length, length);
    leave_out_hook(count);
    gmon_port_unmask(mask);
}

/* The stopwatch counts each call again, and takes all the time up to the next for self time. */
void gmon_quick_blocks_hand_over(struct gmon_stopwatch *watch, uint64_t now)
{
    for (struct open_block *block = quick.blocks + 1; block < quick.next; block++) {
        const struct gmon_event event = {now - (uint32_t)((uint32_t)now - block->start),
                                         (uintptr_t)block->site, block->sp, 0, block->hook_site};
        block->counter->open_calls = 0;
        block->counter->amounts.calls--;
        block->counter->amounts.self -= block->inner;
        gmon_stopwatch_enter(watch, block->counter, &event);
    }
    quick.next = quick.blocks + 1;
    for (unsigned i = 0; gmon_timing.quick_state && i < KNOWN_SITES; i++)
        quick.known[i].site = NULL;
    gmon_timing.quick_state = 0;
}
