#include "unit.h"

#include <pthread.h>
#include <stdlib.h>

enum { WRITERS = 3, STACKS_EACH = 20000, DEEPEST = 12 };

static size_t random_stack(uint64_t *seed, uint32_t place, unsigned addresses,
                           struct gmon_frame *frames)
{
    size_t depth = 1 + next_random(seed) % DEEPEST;

    for (size_t i = 0; i < depth; i++)
        frames[i] = (struct gmon_frame){0x2000 + 16 * (next_random(seed) % addresses), place};
    return depth;
}

static uint64_t total_ms(const struct gmon_header *header)
{
    struct gmon_out out = gmon_out_of(header);
    uint64_t hits = gmon_out_hits(&out, 0, UINT64_MAX);

    free(out.bytes);
    return hits;
}

START_TEST(stacks_come_back_and_are_stored_once)
{
    struct fixture *f = fixture_new(8 << 20);
    uint32_t used = 0;

    for (int pass = 0; pass < 2; pass++) {
        uint64_t seed = 1;
        used = f->header->used;
        for (int i = 0; i < 2000; i++) {
            struct gmon_frame in[DEEPEST], out[DEEPEST];
            size_t depth = random_stack(&seed, f->program, 50, in);
            ck_assert_uint_eq(
                gmon_arc_frames(&f->arena, fixture_add(f, MS, in, depth), out, DEEPEST), depth);
            for (size_t k = 0; k < depth; k++)
                if (in[k].address != out[k].address || in[k].place != out[k].place)
                    ck_abort_msg("stack %d differs at frame %zu", i, k);
        }
    }
    ck_assert_uint_eq(f->header->used, used);
    fixture_free(f);
}
END_TEST

START_TEST(one_address_in_two_modules_is_two_arcs)
{
    struct fixture *f = fixture_new(4096);

    ck_assert_uint_ne(ADD(f, MS, {0x2000, f->program}), ADD(f, MS, {0x2000, f->library}));
    fixture_free(f);
}
END_TEST

START_TEST(a_full_arena_loses_detail_but_no_time)
{
    struct fixture *f = fixture_new(512U << _i);
    uint64_t seed = 2;

    for (int i = 0; i < 5000; i++) {
        struct gmon_frame frames[DEEPEST];
        fixture_add(f, MS, frames, random_stack(&seed, f->program, 5000, frames));
    }
    ck_assert_uint_gt(f->header->dropped_samples, 0);
    ck_assert_uint_eq(f->header->dropped_weight, f->header->dropped_samples * MS);
    ck_assert_uint_le(f->header->used, f->header->capacity);
    ck_assert_uint_eq(total_ms(f->header), 5000);
    fixture_free(f);
}
END_TEST

START_TEST(the_flat_profile_outlasts_the_call_graph)
{
    struct fixture *f = fixture_new(64 << 10);
    uint64_t seed = 3;
    uint64_t expected = 0;

    for (int i = 0; i < 20000; i++) {
        struct gmon_frame frames[DEEPEST];
        fixture_add(f, MS, frames, random_stack(&seed, f->program, 40, frames));
        expected += frames[0].address == 0x2000;
    }
    struct gmon_out out = gmon_out_of(f->header);
    ck_assert_uint_eq(f->header->dropped_samples, 0);
    ck_assert_uint_eq(gmon_out_hits(&out, 0x2000, 0x2010), expected);
    free(out.bytes);
    fixture_free(f);
}
END_TEST

START_TEST(a_writer_killed_in_mid_claim_hides_no_later_chunk)
{
    struct fixture *f = fixture_new(4096);
    unsigned threads = 0;

    f->header->used += 104;
    gmon_chunk_claim(&f->arena, 64);
    gmon_recording_add_thread(&f->arena, 2, "a name that is far too long");
    GMON_FOR_EACH_CHUNK (chunk, f->header, f->header->used)
        if (chunk->kind == GMON_CHUNK_THREAD && threads++)
            ck_assert_str_eq(((const struct gmon_thread *)chunk)->name, "a name that is ");
    ck_assert_uint_eq(threads, 2);
    fixture_free(f);
}
END_TEST

static uint32_t claim_atomically(struct gmon_arena *arena, uint32_t size)
{
    return __atomic_fetch_add(&gmon_arena_header(arena)->used, size, __ATOMIC_ACQ_REL);
}

static void *write_stacks(void *fixture)
{
    struct fixture *f = fixture;
    struct gmon_table table = {.arena = &f->arena};
    uint64_t seed = 4;

    for (int i = 0; i < STACKS_EACH; i++) {
        struct gmon_frame frames[DEEPEST];
        size_t depth = random_stack(&seed, f->program, 3, frames);
        gmon_table_charge(&table, gmon_table_find(&table, f->thread, frames, depth), MS, 1);
    }
    return NULL;
}

START_TEST(a_reader_runs_beside_the_writers)
{
    struct fixture *f = fixture_new(64 << 20);
    pthread_t writers[WRITERS];

    f->arena.claim = claim_atomically;
    for (int i = 0; i < WRITERS; i++)
        pthread_create(&writers[i], NULL, write_stacks, f);
    for (int i = 0; i < 20; i++)
        ck_assert_uint_le(total_ms(f->header), WRITERS * STACKS_EACH);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    ck_assert_uint_eq(total_ms(f->header), WRITERS * STACKS_EACH);
    fixture_free(f);
}
END_TEST

START_TEST(a_full_count_of_samples_stays_full_and_the_time_goes_on)
{
    struct fixture *f = fixture_new(1 << 16);
    uint32_t arc = ADD(f, MS, {0x2000, f->program});

    gmon_table_charge(&f->table, arc, MS, UINT32_MAX - 1);
    gmon_table_charge(&f->table, arc, MS, 5);
    ck_assert_uint_eq(((struct gmon_arc *)gmon_arena_at(&f->arena, arc))->samples, UINT32_MAX);
    ck_assert_uint_eq(total_ms(f->header), 3);
    fixture_free(f);
}
END_TEST

START_TEST(a_reset_forgets_every_weight)
{
    struct fixture *f = fixture_new(1 << 16);

    ADD(f, MS, {0x2000, f->program});
    gmon_table_charge(&f->table, 0, MS, 1);
    f->header->paused_weight = f->header->estimated_weight = MS;
    gmon_tables_reset(f->header);
    ck_assert_uint_eq(total_ms(f->header), 0);
    ck_assert_uint_eq(f->header->dropped_samples, 0);
    ck_assert_uint_eq(f->header->paused_weight, 0);
    ck_assert_uint_eq(f->header->estimated_weight, 0);
    fixture_free(f);
}
END_TEST

TCase *table_cases(void)
{
    TCase *cases = tcase_create("table");

    tcase_add_test(cases, stacks_come_back_and_are_stored_once);
    tcase_add_test(cases, one_address_in_two_modules_is_two_arcs);
    tcase_add_loop_test(cases, a_full_arena_loses_detail_but_no_time, 0, 7);
    tcase_add_test(cases, the_flat_profile_outlasts_the_call_graph);
    tcase_add_test(cases, a_writer_killed_in_mid_claim_hides_no_later_chunk);
    tcase_add_test(cases, a_reader_runs_beside_the_writers);
    tcase_add_test(cases, a_full_count_of_samples_stays_full_and_the_time_goes_on);
    tcase_add_test(cases, a_reset_forgets_every_weight);
    return cases;
}
