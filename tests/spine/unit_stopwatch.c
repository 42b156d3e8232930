#include "hash.h"
#include "stopwatch.h"
#include "traces.h"
#include "unit.h"
#include "usual_calls.h"

#include <stdlib.h>
#include <string.h>

enum { MAIN = 1, WORK, OTHER, KEYS = 24, HOOK_COST = 7, TOP = 0x100000, FAR_STACK = 0x900000 };

static struct fixture *f;
static struct gmon_counters counters;
static struct gmon_timebase timebase;
static struct gmon_stopwatches timer;
static uint64_t now;

static void set_up(void)
{
    f = fixture_new(1 << 20);
    counters = (struct gmon_counters){.base = f->arena.base, .arena = &f->arena};
    timebase = (struct gmon_timebase){.hook_cost = HOOK_COST * GMON_HOOK_COST_SCALE};
    timer = (struct gmon_stopwatches){0};
    gmon_stopwatches_init(&timer, &f->arena, &timebase, 0, 0);
}

static void tear_down(void)
{
    fixture_free(f);
}

static struct gmon_counter *counter_of(uintptr_t key)
{
    return gmon_counters_add(&counters, GMON_COUNTER_FUNCTION, 0, key, (struct gmon_frame[2]){{0}});
}

/* Each hook comes `ticks` of real work after the one before. */
static void enter(uint64_t ticks, uintptr_t key, uintptr_t sp)
{
    now += ticks + HOOK_COST;
    gmon_stopwatch_enter(timer.levels, counter_of(key),
                         &(struct gmon_event){now, key, sp, key, key});
}

static void leave(uint64_t ticks, uintptr_t key, uintptr_t sp)
{
    now += ticks + HOOK_COST;
    gmon_stopwatch_exit(timer.levels, &(struct gmon_event){.time = now, .key = key, .sp = sp});
}

static void check(uintptr_t key, uint64_t calls, uint64_t total, uint64_t self)
{
    ck_assert_uint_eq(gmon_counter_calls(counter_of(key)), calls);
    ck_assert_uint_eq(gmon_counter_total(counter_of(key)), total);
    ck_assert_uint_eq(gmon_counter_self(counter_of(key)), self);
}

START_TEST(the_hooks_cost_is_taken_out)
{
    enter(0, MAIN, TOP);
    for (uint64_t i = 1; i <= 100; i++) {
        enter(1, WORK, TOP - 64);
        leave(i, WORK, TOP - 64);
    }
    leave(0, MAIN, TOP);
    check(WORK, 100, 5050, 5050);
    check(MAIN, 1, 5150, 100);
    ck_assert_uint_eq(counter_of(WORK)->longest, 100);
}
END_TEST

START_TEST(an_unannounced_switch_of_stack_is_followed)
{
    enter(0, MAIN, TOP);
    enter(10, WORK, FAR_STACK);
    enter(20, OTHER, TOP - 64);
    leave(40, OTHER, TOP - 64);
    leave(0, WORK, FAR_STACK);
    leave(5, MAIN, TOP);
    check(WORK, 1, 20, 20);
    check(MAIN, 1, 55, 15);
}
END_TEST

START_TEST(calls_beyond_the_shadow_stack_are_counted_and_charged_to_their_caller)
{
    enum { DEPTH = 3000 };

    for (uintptr_t key = MAIN; key <= OTHER; key++)
        counter_of(key);
    enter(0, MAIN, TOP);
    f->header->capacity = f->header->used;
    for (uintptr_t i = 1; i <= DEPTH; i++)
        enter(1, WORK + i % 2, TOP - 64 * i);
    for (uintptr_t i = DEPTH; i > 0; i--)
        leave(1, WORK + i % 2, TOP - 64 * i);
    leave(0, MAIN, TOP);
    check(MAIN, 1, 2 * DEPTH, 1);
    ck_assert_uint_eq(gmon_counter_calls(counter_of(WORK)), DEPTH / 2);
    ck_assert_uint_gt(timebase.untimed_calls, 0);
}
END_TEST

/* Whatever the hooks are told, no open call is lost or closed twice, and no time is. */
START_TEST(any_sequence_of_hooks_keeps_the_books)
{
    uint64_t seed = (uint64_t)_i;
    uint64_t entries = 0, calls = 0, self = 0;

    timebase.hook_cost = 0;
    for (int i = 0; i < 20000; i++) {
        uintptr_t key = 1 + next_random(&seed) % 5;
        uintptr_t sp = TOP * (1 + next_random(&seed) % 3) - 64 * (next_random(&seed) % 40);
        uint64_t action = next_random(&seed) % 10;
        entries += action < 5;
        if (action < 9)
            action < 5 ? enter(3, key, sp) : leave(3, key, sp);
        else
            gmon_stopwatch_jump(timer.levels, now, sp, key & 1);
    }
    gmon_stopwatch_clear(timer.levels);
    for (uintptr_t key = 1; key <= 5; key++) {
        ck_assert_uint_eq(counter_of(key)->open_calls, 0);
        ck_assert_uint_ge(gmon_counter_total(counter_of(key)), gmon_counter_self(counter_of(key)));
        calls += gmon_counter_calls(counter_of(key));
        self += gmon_counter_self(counter_of(key));
    }
    ck_assert_uint_eq(calls, entries);
    ck_assert_uint_eq(self, timer.levels->charged);
}
END_TEST

struct run {
    uint64_t books; /* a hash of the stopwatch and its arena, as they were after each hook */
    unsigned usual_hooks;
};

static uint64_t hash_books(uint64_t hash)
{
    const struct gmon_stopwatch *watch = timer.levels;
    uint64_t state[] = {
        watch->last_time,  watch->charged,
        watch->suspended,  watch->cost_carried,
        watch->free_calls, watch->top ? (uintptr_t)((uint8_t *)watch->top - f->arena.base) : 0};

    for (size_t i = 0; i < sizeof state / sizeof *state; i++)
        hash = hash * 31 + state[i];
    for (uintptr_t key = 1; key <= KEYS; key++)
        hash = gmon_hash(hash, counter_of(key), sizeof(struct gmon_counter));
    return watch->top ? gmon_hash(hash, watch->top, sizeof *watch->top) : hash;
}

/* Calls that mostly nest. Some are inlined, some are left without a return, and some move to
 * another stack. */
static struct run run_calls(uint64_t seed, bool takes_usual)
{
    static uintptr_t stack[4096];
    struct gmon_event open[64];
    struct gmon_stopwatch *watch = timer.levels;
    struct run run = {0};
    size_t depth = 0;

    tear_down();
    set_up();
    memset(stack, 0, sizeof stack);
    timebase.hook_cost = 37;
    gmon_stopwatches_init(&timer, &f->arena, &timebase, (uintptr_t)&stack[1],
                          (uintptr_t)&stack[4095]);
    for (uint64_t time = 0; time < 300000; time += next_random(&seed) % 30) {
        uint64_t odd = next_random(&seed) % 64;
        struct gmon_event event;
        depth -= odd == 0 ? depth / 2 : 0;
        if (!depth || (depth < 64 && next_random(&seed) % 2)) {
            uintptr_t above = depth ? open[depth - 1].sp : (uintptr_t)&stack[4000];
            event = (struct gmon_event){time, 1 + next_random(&seed) % KEYS, above - 64,
                                        1 + next_random(&seed) % 9, next_random(&seed) % 9};
            if (odd < 8 && depth)
                event.sp = above, event.call_site = open[depth - 1].call_site;
            else if (odd == 8)
                event.sp = FAR_STACK * (1 + next_random(&seed) % 3);
            else if (odd > 10 && above - (uintptr_t)&stack[1] < sizeof stack)
                ((uintptr_t *)above)[-1] = event.call_site;
            open[depth++] = event;
            bool is_usual =
                takes_usual && gmon_is_usual_entry(watch, counter_of(event.key), &event);
            (is_usual ? gmon_enter_usual : gmon_stopwatch_enter)(watch, counter_of(event.key),
                                                                 &event);
            run.usual_hooks += is_usual;
        } else {
            event = open[--depth];
            event.time = time;
            event.sp += odd < 16 ? 63 : 0;
            bool is_usual = takes_usual && gmon_is_usual_exit(watch, &event);
            is_usual ? (void)gmon_exit_usual(watch, time) : gmon_stopwatch_exit(watch, &event);
            run.usual_hooks += is_usual;
        }
        if (odd == 63)
            gmon_stopwatch_jump(watch, time, event.sp, time & 1);
        run.books = hash_books(run.books);
    }
    return run;
}

START_TEST(the_usual_entry_and_exit_keep_the_same_books)
{
    struct run usual = run_calls((uint64_t)_i, true);

    ck_assert_uint_eq(usual.books, run_calls((uint64_t)_i, false).books);
    ck_assert_uint_gt(usual.usual_hooks, 4000);
}
END_TEST

START_TEST(ticks_convert_without_overflow)
{
    ck_assert_uint_eq(gmon_ticks_to_ns(3, 32768), 91552);
    ck_assert_uint_eq(gmon_ticks_to_ns(UINT64_C(5000000000) * 86400 * 365 + 5, 5000000000),
                      UINT64_C(31536000000000001));
}
END_TEST

START_TEST(a_reset_forgets_the_longest_call)
{
    enter(0, WORK, TOP);
    leave(900, WORK, TOP);
    gmon_counters_reset_all(f->header);
    enter(0, WORK, TOP);
    leave(20, WORK, TOP);
    check(WORK, 1, 20, 20);
    ck_assert_uint_eq(counter_of(WORK)->longest, 20);
}
END_TEST

static uint32_t add_trace(const char *name, const char *file, uint32_t line)
{
    return gmon_traces_add(&f->arena, &(struct gmon_site){name, file, line, 0}, GMON_COUNTER_BLOCK);
}

START_TEST(a_trace_is_known_by_its_name_file_and_line)
{
    uint32_t first = add_trace("frame", "a.c", 1);

    ck_assert_uint_eq(add_trace("frame", "a.c", 1), first);
    ck_assert_uint_ne(add_trace("other", "a.c", 1), first);
    ck_assert_uint_ne(add_trace("frame", "b.c", 1), first);
    ck_assert_uint_ne(add_trace("frame", "a.c", 2), first);
}
END_TEST

TCase *stopwatch_cases(void)
{
    TCase *cases = tcase_create("stopwatch");

    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_test(cases, the_hooks_cost_is_taken_out);
    tcase_add_test(cases, an_unannounced_switch_of_stack_is_followed);
    tcase_add_test(cases, calls_beyond_the_shadow_stack_are_counted_and_charged_to_their_caller);
    tcase_add_loop_test(cases, any_sequence_of_hooks_keeps_the_books, 0, 3);
    tcase_add_loop_test(cases, the_usual_entry_and_exit_keep_the_same_books, 0, 3);
    tcase_add_test(cases, ticks_convert_without_overflow);
    tcase_add_test(cases, a_reset_forgets_the_longest_call);
    tcase_add_test(cases, a_trace_is_known_by_its_name_file_and_line);
    return cases;
}
