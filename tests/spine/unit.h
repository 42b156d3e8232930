/* The unit tests of the core, on check. */
#ifndef UNIT_H
#define UNIT_H

#include "table.h"

#include <check.h>

#define MS UINT64_C(1000000)

enum { ENTRY = 0x1000 };

/* A recording with a program, a library and a thread. */
struct fixture {
    struct gmon_arena arena;
    struct gmon_table table;
    struct gmon_header *header;
    uint32_t program, library, thread;
};

struct fixture *fixture_new(uint32_t capacity);
void fixture_free(struct fixture *fixture);
uint32_t fixture_add(struct fixture *fixture, uint64_t weight, const struct gmon_frame *frames,
                     size_t depth);
#define ADD(fixture, weight, ...)                                                                  \
    fixture_add(fixture, weight, (struct gmon_frame[]){__VA_ARGS__},                               \
                sizeof((struct gmon_frame[]){__VA_ARGS__}) / sizeof(struct gmon_frame))

uint64_t next_random(uint64_t *state);

/* A gmon.out, read back as gprof does. */
struct gmon_out {
    uint8_t *bytes;
    size_t size;
    unsigned address_size;
    bool big_endian;
};

struct gmon_out gmon_out_of(const struct gmon_header *header);
uint64_t gmon_out_hits(const struct gmon_out *out, uint64_t low, uint64_t high);
/* Over the arcs whose ends are within 16 bytes of these. */
uint64_t gmon_out_arcs(const struct gmon_out *out, uint64_t from, uint64_t to);

TCase *table_cases(void);
TCase *merge_cases(void);
TCase *stopwatch_cases(void);
TCase *hits_cases(void);

#endif
