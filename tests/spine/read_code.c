/* For each instruction of a library, compares the rule that its table gives with the rule that is
 * read from the code alone. Each line of input has an address, the instruction's length and whether
 * it follows a call. Each line of output has an address and a verdict.
 *
 * With no library, it learns rules in random code between two pages that cannot be read. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "unwind/code_paths.h"
#include "unwind/libunwind_start.h"
#include "unwind/rules.h"

#define WORD ((int64_t)sizeof(uintptr_t))

static const char *compare(const struct module *module, uintptr_t pc, size_t length, bool is_caller)
{
    struct memory memory = {0};
    struct code_path path = {.registers.pc = pc};
    struct registers read;
    uintptr_t target = 0;
    bool was_slow = false;

    enum flow flow = instruction_follow(&path, &target);
    if (flow != FLOW_LOST && path.registers.pc != pc + length)
        return "wrong-length";
    if (is_caller && !rules_call_before(&memory, pc))
        return "missed-call";
    struct rule table = rules_learn(module, &memory, pc - is_caller, is_caller, &was_slow);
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
            struct rule rule =
                rules_learn(NULL, &(struct memory){0}, (uintptr_t)code + at, round % 2, &was_slow);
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
        printf("%lx %s\n", address, compare(module, pc, length, is_caller));
    }
}

int main(int count, char **arguments)
{
    if (count > 1)
        compare_library(arguments[1]);
    else
        read_random_code();
}
