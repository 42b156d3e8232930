#include "merge.h"
#include "unit.h"

#include <stdlib.h>

enum { MAIN = 0x2000, CHEAP = 0x3000, COSTLY = 0x4000, HOT = 0x5000, STUB = 0x6000 };

static struct fixture *f;
static struct gmon_out out;

/* clang-format off */
#define APP(address) {address, f->program}
#define LIB(address) {address, f->library}
/* clang-format on */

static void set_up(void)
{
    f = fixture_new(1 << 20);
}

static void tear_down(void)
{
    free(out.bytes);
    out.bytes = NULL;
    fixture_free(f);
}

START_TEST(arcs_weigh_inclusive_time_at_any_width_and_byte_order)
{
    ADD(f, 100 * MS, APP(HOT), APP(CHEAP), APP(MAIN), LIB(9), APP(ENTRY + 8));
    ADD(f, 900 * MS, APP(HOT + 4), APP(COSTLY), APP(MAIN + 4), LIB(9), APP(ENTRY + 8));
    f->header->address_size = _i & 1 ? 4 : 8;
    f->header->big_endian = _i >> 1;
    out = gmon_out_of(f->header);
    ck_assert_mem_eq(out.bytes, _i >> 1 ? "gmon\0\0\0\1" : "gmon\1\0\0\0", 8);
    ck_assert_uint_eq(gmon_out_hits(&out, HOT, HOT + 16), 1000);
    ck_assert_uint_eq(gmon_out_arcs(&out, CHEAP, HOT), 100);
    ck_assert_uint_eq(gmon_out_arcs(&out, COSTLY, HOT), 900);
    ck_assert_uint_eq(gmon_out_arcs(&out, ENTRY, MAIN), 1000);
    ck_assert_uint_eq(gmon_out_arcs(&out, ENTRY, ENTRY), 0);
}
END_TEST

START_TEST(library_and_stub_time_goes_to_the_call_site)
{
    ADD(f, 30 * MS, LIB(HOT), LIB(7), APP(CHEAP), APP(MAIN));
    ADD(f, 5 * MS, {STUB, f->program | GMON_PLACE_STUB_BIT}, APP(CHEAP), APP(MAIN));
    ADD(f, 20 * MS, APP(HOT), LIB(7), APP(CHEAP), APP(MAIN));
    ADD(f, 8 * MS, LIB(HOT), LIB(3));
    out = gmon_out_of(f->header);
    ck_assert_uint_eq(gmon_out_hits(&out, CHEAP, CHEAP + 16), 35);
    ck_assert_uint_eq(gmon_out_hits(&out, HOT, HOT + 16), 20);
    ck_assert_uint_eq(gmon_out_hits(&out, ENTRY, ENTRY + 2), 8);
    ck_assert_uint_eq(gmon_out_arcs(&out, CHEAP, HOT), 20);
    ck_assert_uint_eq(gmon_out_arcs(&out, MAIN, CHEAP), 55);
}
END_TEST

START_TEST(cut_stacks_and_threads_hang_from_the_entry_point)
{
    ADD(f, 10 * MS, APP(HOT), APP(MAIN));
    ADD(f, 90 * MS, APP(HOT), {0, GMON_PLACE_CUT});
    ADD(f, 7 * MS, APP(CHEAP), LIB(1));
    out = gmon_out_of(f->header);
    ck_assert_uint_eq(gmon_out_arcs(&out, MAIN, HOT), 10);
    ck_assert_uint_eq(gmon_out_arcs(&out, ENTRY, HOT), 90);
    ck_assert_uint_eq(gmon_out_arcs(&out, ENTRY, CHEAP), 7);
}
END_TEST

START_TEST(counts_pass_16_and_32_bits)
{
    ADD(f, 200000 * MS, APP(CHEAP), APP(MAIN));
    for (uint64_t i = 0; i < 100; i++)
        ADD(f, 50000000 * MS, APP(HOT + 2 * i), APP(COSTLY), APP(MAIN));
    out = gmon_out_of(f->header);
    ck_assert_uint_eq(gmon_out_hits(&out, CHEAP, CHEAP + 2), 200000);
    ck_assert_uint_eq(gmon_out_arcs(&out, MAIN, COSTLY), 5000000000);
}
END_TEST

START_TEST(small_weights_are_not_rounded_away)
{
    for (uint64_t i = 0; i < 1000; i++)
        ADD(f, MS / 10, APP(HOT + 4 * i), APP(MAIN));
    out = gmon_out_of(f->header);
    ck_assert_uint_eq(gmon_out_hits(&out, HOT, HOT + 2000), 50);
    ck_assert_uint_eq(gmon_out_hits(&out, HOT, HOT + 4000), 100);
}
END_TEST

START_TEST(the_histogram_is_sparse)
{
    ADD(f, MS, APP(MAIN));
    ADD(f, MS, APP(UINT64_C(1) << 40));
    out = gmon_out_of(f->header);
    ck_assert_uint_eq(gmon_out_hits(&out, UINT64_C(1) << 40, UINT64_MAX), 1);
    ck_assert_uint_lt(out.size, 1200);
}
END_TEST

static bool refuse(void *calls, const void *bytes, size_t size)
{
    ++*(int *)calls;
    return !bytes && size;
}

START_TEST(a_failing_sink_is_reported_and_left_alone)
{
    void *scratch = calloc(1, gmon_merge_scratch_size(f->header->used));
    int calls = 0;

    ck_assert(!gmon_merge(f->header, f->header->used, scratch, (struct gmon_sink){refuse, &calls}));
    ck_assert_int_eq(calls, 1);
    free(scratch);
}
END_TEST

START_TEST(what_is_left_of_a_weight_goes_to_the_next_address)
{
    for (uint64_t i = 0; i < 100; i++)
        ADD(f, 19 * MS / 10, APP(HOT + 4 * i), APP(MAIN));
    out = gmon_out_of(f->header);
    ck_assert_uint_eq(gmon_out_hits(&out, HOT, HOT + 400), 190);
}
END_TEST

TCase *merge_cases(void)
{
    TCase *cases = tcase_create("merge");

    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_loop_test(cases, arcs_weigh_inclusive_time_at_any_width_and_byte_order, 0, 4);
    tcase_add_test(cases, library_and_stub_time_goes_to_the_call_site);
    tcase_add_test(cases, cut_stacks_and_threads_hang_from_the_entry_point);
    tcase_add_test(cases, counts_pass_16_and_32_bits);
    tcase_add_test(cases, small_weights_are_not_rounded_away);
    tcase_add_test(cases, what_is_left_of_a_weight_goes_to_the_next_address);
    tcase_add_test(cases, the_histogram_is_sparse);
    tcase_add_test(cases, a_failing_sink_is_reported_and_left_alone);
    return cases;
}
