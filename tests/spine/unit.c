#include "unit.h"

#include "merge.h"

#include <stdio.h>
#include <stdlib.h>

struct fixture *fixture_new(uint32_t capacity)
{
    struct fixture *fixture = calloc(1, sizeof *fixture);

    fixture->arena.base = calloc(1, capacity);
    fixture->table.arena = &fixture->arena;
    fixture->header = gmon_arena_header(&fixture->arena);
    ck_assert(gmon_recording_init(&fixture->arena, capacity));
    fixture->program = gmon_recording_add_module(
        &fixture->arena, &(struct gmon_module){.is_program = true, .entry = ENTRY}, "app", NULL);
    fixture->library =
        gmon_recording_add_module(&fixture->arena, &(struct gmon_module){.entry = 0}, "lib", NULL);
    fixture->thread = gmon_recording_add_thread(&fixture->arena, 1, "main");
    return fixture;
}

void fixture_free(struct fixture *fixture)
{
    free(fixture->arena.base);
    free(fixture);
}

uint32_t fixture_add(struct fixture *fixture, uint64_t weight, const struct gmon_frame *frames,
                     size_t depth)
{
    uint32_t arc = gmon_table_find(&fixture->table, fixture->thread, frames, depth);

    gmon_table_charge(&fixture->table, arc, weight, 1);
    return arc;
}

uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

static bool write_to(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

struct gmon_out gmon_out_of(const struct gmon_header *header)
{
    struct gmon_out out = {.address_size = header->address_size, .big_endian = header->big_endian};
    uint32_t size = gmon_recording_settled_size(header);
    void *scratch = calloc(1, gmon_merge_scratch_size(size));
    FILE *stream = open_memstream((char **)&out.bytes, &out.size);

    ck_assert(gmon_merge(header, size, scratch, (struct gmon_sink){write_to, stream}));
    fclose(stream);
    free(scratch);
    return out;
}

static uint64_t take(const struct gmon_out *out, size_t *at, unsigned size)
{
    uint64_t value = 0;

    if (*at + size > out->size)
        ck_abort_msg("a record runs past the end");
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | out->bytes[*at + (out->big_endian ? i : size - 1 - i)];
    *at += size;
    return value;
}

static uint64_t add_up(const struct gmon_out *out, uint64_t wanted_tag, uint64_t first,
                       uint64_t second)
{
    uint64_t sum = 0;

    for (size_t at = 20; at < out->size;) {
        uint64_t tag = take(out, &at, 1);
        uint64_t a = take(out, &at, out->address_size);
        uint64_t b = take(out, &at, out->address_size);
        uint64_t count = take(out, &at, 4);

        if (tag == 1) {
            sum += wanted_tag == 1 && a - first < 16 && b - second < 16 ? count : 0;
            continue;
        }
        if (tag || a % 512 || b - a != 512 || count != 256 || take(out, &at, 4) != 1000)
            ck_abort_msg("a histogram record is off the grid");
        at += 16;
        for (; a < b; a += 2) {
            uint64_t hits = take(out, &at, 2);
            sum += wanted_tag == 0 && a >= first && a < second ? hits : 0;
        }
    }
    return sum;
}

uint64_t gmon_out_hits(const struct gmon_out *out, uint64_t low, uint64_t high)
{
    return add_up(out, 0, low, high);
}

uint64_t gmon_out_arcs(const struct gmon_out *out, uint64_t from, uint64_t to)
{
    return add_up(out, 1, from, to);
}

int main(void)
{
    Suite *suite = suite_create("core");
    TCase *cases[] = {table_cases(), merge_cases(), stopwatch_cases(), hits_cases()};

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        tcase_set_timeout(cases[i], 120);
        suite_add_tcase(suite, cases[i]);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, getenv("CK_TAP_LOG_FILE_NAME") ? CK_SILENT : CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
