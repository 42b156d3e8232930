#include "hits.h"
#include "unit.h"

static uint32_t samples_at(const struct gmon_hit *window, uint32_t low, uint32_t high)
{
    uint32_t sum = 0;

    for (int i = 0; i < GMON_SAMPLE_WINDOW; i++)
        if (window[i].to >= low && window[i].to < high)
            sum += window[i].count >> GMON_HIT_THREAD_BITS;
    return sum;
}

START_TEST(threads_and_callers_stay_apart)
{
    struct gmon_hit window[GMON_SAMPLE_WINDOW] = {{0}};

    ck_assert_int_eq(gmon_hits_sample(window, 1, 2, 3, ~0U), GMON_SAMPLE_ADDED);
    ck_assert_int_eq(gmon_hits_sample(window, 1, 2, 4, ~0U), GMON_SAMPLE_ADDED);
    ck_assert_int_eq(gmon_hits_sample(window, 5, 2, 3, ~0U), GMON_SAMPLE_ADDED);
    ck_assert_int_eq(gmon_hits_sample(window, 1, 2, 3, ~0U), GMON_SAMPLE_FOUND);
    ck_assert_uint_eq(window[0].count, 2 * GMON_ONE_SAMPLE + 3);
    ck_assert_uint_eq(window[1].count, GMON_ONE_SAMPLE + 4);
}

/* The quarter that comes last, when every slot is long taken, still gets its share. */
START_TEST(pooling_is_unbiased)
{
    enum { RUNS = 2000, SAMPLES = 400, EARLY = 1000, LATE = 2000, ADDRESSES = 100 };
    uint64_t seed = 1;
    uint64_t late = 0;

    for (int run = 0; run < RUNS; run++) {
        struct gmon_hit window[GMON_SAMPLE_WINDOW] = {{0}};
        for (int i = 0; i < SAMPLES; i++) {
            uint32_t pc = (i < SAMPLES / 4 * 3 ? EARLY : LATE) + next_random(&seed) % ADDRESSES;
            gmon_hits_sample(window, 0, pc, 0, (uint32_t)next_random(&seed) << 1);
        }
        ck_assert_uint_eq(samples_at(window, 0, ~0U), SAMPLES);
        late += samples_at(window, LATE, ~0U);
    }
    ck_assert_double_eq_tol((double)late / RUNS / SAMPLES, 0.25, 0.015);
}

START_TEST(a_full_count_does_not_wrap)
{
    struct gmon_hit window[GMON_SAMPLE_WINDOW] = {{1, 2, ~0U << GMON_HIT_THREAD_BITS}};
    struct gmon_hit call = {1, 2, UINT32_MAX};

    ck_assert_int_eq(gmon_hits_sample(window, 1, 2, 0, 0), GMON_SAMPLE_ADDED);
    ck_assert_uint_eq(samples_at(window, 2, 3), 1U << (32 - GMON_HIT_THREAD_BITS));
    for (int i = 1; i < GMON_SAMPLE_WINDOW; i++)
        window[i] = window[0];
    ck_assert_int_eq(gmon_hits_sample(window, 1, 2, 0, 0), GMON_SAMPLE_DROPPED);
    ck_assert(!gmon_hit_count_call(&call, 1, 2));
}

TCase *hits_cases(void)
{
    TCase *cases = tcase_create("hits");

    tcase_add_test(cases, threads_and_callers_stay_apart);
    tcase_add_test(cases, pooling_is_unbiased);
    tcase_add_test(cases, a_full_count_does_not_wrap);
    return cases;
}
