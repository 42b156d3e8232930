/* For each instruction of a library, compares the rule that its table gives with the rule that is
 * read from the code alone. Each line of input has an address, the instruction's length and whether
 * it follows a call. Each line of output has an address, that verdict, and whether the table's
 * plain reading is libunwind's.
 *
 * With no library, it learns rules in random code and damaged tables, between two pages that cannot
 * be read. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "unwind/code_paths.h"
#include "unwind/libunwind_start.h"
#include "unwind/markers.h"
#include "unwind/plain_table.h"
#include "unwind/rules.h"
#include "unwind/stepper.h"

#define WORD ((int64_t)sizeof(uintptr_t))

static const char *compare(const struct module *module, uintptr_t pc, size_t length, bool is_caller)
{
    struct memory memory = {0};
    struct code_path path = {.registers.pc = pc};
    struct registers read;
    uintptr_t target = 0;

    enum flow flow = instruction_follow(&path, &target);
    if (flow != FLOW_LOST && path.registers.pc != pc + length)
        return "wrong-length";
    if (is_caller && !rules_call_before(&memory, pc))
        return "missed-call";
    struct rule table = rules_learn(module, &memory, pc - is_caller, is_caller);
    if (table.origin != ORIGIN_TABLE || (table.kind != RULE_FROM_SP && table.kind != RULE_FROM_FP))
        return "no-table";
    if (code_paths_follow(&memory, pc, is_caller, &read) != CODE_RETURNS)
        return "no-answer";
    uintptr_t base = table.kind == RULE_FROM_SP ? MARKER_SP : MARKER_FP;
    if (read.sp >> 32 != base >> 32)
        return "other-base";
    uintptr_t sp = base + table.frame_offset * WORD;
    /* Until its first call and after its last, a function may have a value in both places. */
    bool has_same_slots =
        read.pc == ((sp + table.return_offset * WORD) | LOADED) &&
        read.fp == (table.fp_offset ? (sp + table.fp_offset * WORD) | LOADED : MARKER_FP);
    return read.sp == sp && (has_same_slots || !is_caller) ? "right" : "wrong";
}

static const char *compare_readings(const struct module *module, uintptr_t address)
{
    struct memory memory = {0};
    struct plain_answer plain = plain_table_read(&memory, module, address);
    struct step step = {.memory = &memory,
                        .registers = {address, MARKER_SP, MARKER_FP, MARKER_LINK},
                        .pretend = load_near_marker};

    if (plain.kind == PLAIN_NO_ANSWER)
        return "not-plain";
    enum step_result result = stepper_step(&step, 1);
    bool is_same =
        plain.kind == PLAIN_OUTERMOST
            ? result == STEP_OUTERMOST
            : result == STEP_DONE && !memcmp(&plain.caller, &step.registers, sizeof plain.caller);
    return is_same ? "same" : "differs";
}

/* Copies of this program's own, each cut short at the end of what can be read. */
static void read_damaged_tables(void)
{
    enum { SIZE = 4096, ROOM = 1 << 16, ROUNDS = 2000, PLACES = 20 };
    uint8_t *end =
        (uint8_t *)mmap(NULL, 3UL * ROOM, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 2UL * ROOM;
    uintptr_t code = (uintptr_t)read_damaged_tables;
    struct loaded_elf own;
    size_t answered = 0;

    mprotect(end - ROOM, ROOM, PROT_READ | PROT_WRITE);
    loaded_elf_find(&(struct memory){0}, code, &own);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        size_t size = SIZE - (size_t)random() % (SIZE / 2);
        uint8_t *copy = memcpy(end - size, (const void *)own.unwind_table, size);
        struct module module = {.image.unwind_table = (uintptr_t)copy, .number = round};

        for (uint32_t i = 0; i < round / 4; i++)
            copy[(size_t)random() % size] = (uint8_t)random();
        module.index = frame_index_open(&(struct memory){0}, &module.image);
        for (int i = 0; i < PLACES; i++)
            answered += plain_table_read(&(struct memory){0}, &module,
                                         code + (size_t)random() % SIZE + (uintptr_t)copy -
                                             own.unwind_table)
                            .kind != PLAIN_NO_ANSWER;
    }
    printf("%zu\n", answered);
}

/* Scraps of true code among random bytes, so that ways go on for a while. */
static void read_random_code(void)
{
    enum { SIZE = 1 << 16, SCRAP = 24, ROUNDS = 12 };
    uint8_t *code = (uint8_t *)mmap(NULL, 3UL * SIZE, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + SIZE;
    const uint8_t *real = (const uint8_t *)(uintptr_t)code_paths_follow;
    size_t returning = 0;

    mprotect(code, SIZE, PROT_READ | PROT_WRITE);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t at = 0; at < SIZE; at++)
            code[at] = (uint8_t)random();
        for (int i = 0; i < round * SIZE / ROUNDS / SCRAP; i++)
            memcpy(code + (random() % (SIZE - SCRAP) & ~3), real + (random() % 4096 & ~3), SCRAP);
        for (long at = -40; at < SIZE + 40; at += at < 40 || at > SIZE - 200 ? 1 : 151) {
            bool was_slow = false;
            struct rule rule = rules_for_generated(&(struct memory){0}, (uintptr_t)code + at,
                                                   round % 2, &was_slow);
            returning += rule.kind == RULE_FROM_SP;
        }
    }
    printf("%zu\n", returning);
}

static void compare_library(const char *path)
{
    static struct module_finder finder;
    struct link_map *library = dlopen(path, RTLD_NOW);
    uintptr_t address = 0;
    size_t length = 0;
    int is_caller = 0;

    libunwind_start();
    modules_start();
    while (scanf("%lx %zu %d", &address, &length, &is_caller) == 3) {
        uintptr_t pc = library->l_addr + address;
        const struct module *module = modules_find(&finder, &(struct memory){0}, pc);
        printf("%lx %s %s\n", address, compare(module, pc, length, is_caller),
               compare_readings(module, pc - is_caller));
    }
}

int main(int count, char **arguments)
{
    if (count > 1) {
        compare_library(arguments[1]);
    } else {
        read_random_code();
        read_damaged_tables();
    }
}
