/* Runs the lines of the file "script", each a gmon command or something to measure. It echoes each
 * line before, and prints its status after. */
#include "integrator.h"
#include "timed.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef BUFFER_SIZE
#define BUFFER_SIZE 65536
#endif

enum { MOST_WORDS = 40 };

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

/* Through pointers, so that they are not tail calls: the port is told of hooks at second hand. */
static void (*volatile on_enter)(void *, void *) = gmon_embox_enter;
static void (*volatile on_exit_hook)(void *, void *) = gmon_embox_exit;
static uint32_t thread = 1;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    on_enter(function, call_site);
    __asm__ volatile("");
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    on_exit_hook(function, call_site);
    __asm__ volatile("");
}

static uint32_t thread_id(void)
{
    return thread;
}

static const char *thread_name(void)
{
    return thread == 1 ? "first" : "second";
}

static const void *stack_end(void)
{
    extern const char __stack[];

    return __stack;
}

static const char *take_file_error(void)
{
    int error = errno;

    errno = 0;
    return error ? strerror(error) : NULL;
}

static const char *function_name(void *function)
{
    return function == (void *)timed_rounds ? "timed_rounds" : NULL;
}

static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];

static const struct gmon_embox board = {
    .settings = {.buffer = buffer,
                 .buffer_size = sizeof buffer,
                 .timer_hz = TIMER_HZ,
                 .files = &gmon_posix_files,
                 .console = board_print,
                 .thread_id = thread_id,
                 .thread_name = thread_name,
                 .stack_end = stack_end},
    .sample_timer = SAMPLE_TIMER,
    .take_file_error = take_file_error,
    .function_name = function_name,
};

static void wait_in_block(uint32_t milliseconds)
{
    GMON_POINT("tick");
    GMON_BLOCK("wait");
    board_wait_ms(milliseconds);
}

__attribute__((noinline)) static void descend(uint32_t depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        board_wait_ms(200);
    __asm__ volatile("");
}

/* As the module's wrappers of Embox's trace_point and trace_block_enter do. */
static void reach_foreign_sites(void)
{
    static int records[2];
    struct gmon_embox_trace point = {GMON_EMBOX_POINT, &records[0], "packet", "net.c", 7, 0};
    struct gmon_embox_trace block = {GMON_EMBOX_ENTER, &records[1], "copy",
                                     "net.c",          9,           (uintptr_t)&point};

    gmon_embox_trace(&point);
    gmon_embox_trace(&block);
    board_wait_ms(10);
    block.event = GMON_EMBOX_LEAVE;
    gmon_embox_trace(&block);
}

static int run(int count, char **words)
{
    uint32_t number = count > 1 ? strtoul(words[1], NULL, 10) : 0;

    if (!strcmp(words[0], "gmon"))
        return gmon_embox_command(count, words);
    if (!strcmp(words[0], "workload"))
        return workload_run(&(struct gmon_settings){0}, "gmon.out");
    if (!strcmp(words[0], "frames"))
        return !workload_frames();
    if (!strcmp(words[0], "wait"))
        wait_in_block(number);
    else if (!strcmp(words[0], "thread"))
        thread = number;
    else if (!strcmp(words[0], "rounds"))
        timed_rounds();
    else if (!strcmp(words[0], "recursion"))
        timed_recursion(4);
    else if (!strcmp(words[0], "deep"))
        descend(number);
    else if (!strcmp(words[0], "foreign"))
        reach_foreign_sites();
    else if (!strcmp(words[0], "shutdown"))
        gmon_shutdown();
    else
        abort();
    return 0;
}

int main(void)
{
    char line[256];

    board_start();
    gmon_embox_attach(&board);

    FILE *script = fopen("script", "r");
    while (script && fgets(line, sizeof line, script)) {
        char *words[MOST_WORDS] = {""};
        int count = 0;
        board_print("$ ");
        board_print(line);
        for (char *word = strtok(line, " \n"); word && count < MOST_WORDS;
             word = strtok(NULL, " \n"))
            words[count++] = word;
        snprintf(line, sizeof line, "status %d\n", run(count, words));
        board_print(line);
    }
    return 0;
}
