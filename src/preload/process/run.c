#include "process/run.h"

#include "conventions.h"
#include "hash.h"
#include "os/system_calls.h"
#include "os/text.h"

#include <unistd.h>

#include "os/signal_safe.h"

struct run run;
char run_variable[RUN_VARIABLE_SIZE];

void run_identify_image(void)
{
    long pid = SYS(getpid, 0);

    run.pid = pid < 0 ? 0 : (uint32_t)pid;
    run.start_time = sys_clock(CLOCK_REALTIME);
    uint64_t hash = gmon_hash((uintptr_t)&run ^ run.pid, &run.start_time, sizeof run.start_time);
    run.image_id = (uint32_t)(hash ^ hash >> 32);
}

void run_enter_child(void)
{
    run_identify_image();
    run.is_first = false;
}

void run_write_variable(void)
{
    TEXT_JOIN(run_variable, GMON_RUN_VARIABLE, "=", HEX(run.id), ":", DECIMAL(run.first_pid), ":",
              run.start_directory);
}

/* The line is: id (name) state parent. The name may hold anything. */
static uint32_t parent_of(uint32_t pid)
{
    char path[32];
    char line[64] = "";
    uint32_t parent = 0;

    TEXT_JOIN(path, "/proc/", DECIMAL(pid), "/stat");
    long end = sys_read_start(path, line, sizeof line - sizeof ") S ");
    while (end > 0 && line[end] != ')')
        end--;
    for (const char *digit = line + end + sizeof ") S"; end > 0 && *digit >= '0' && *digit <= '9';
         digit++)
        parent = parent * 10 + (uint32_t)(*digit - '0');
    return parent;
}

bool run_descends_from(uint32_t ancestor)
{
    enum { MOST_GENERATIONS = 16 };
    uint32_t pid = (uint32_t)SYS(getppid, 0);

    for (int i = 0; i < MOST_GENERATIONS && pid > 1 && pid != ancestor; i++)
        pid = parent_of(pid);
    return pid == ancestor;
}

void run_move_to(uint64_t id, uint32_t first_pid)
{
    run.id = id;
    run.first_pid = first_pid;
    run.is_first = false;
    run_write_variable();
}

bool run_is_one_of_many(void)
{
    enum { FEW = 8 };

    return !run.is_first && run.first_pid && run.pid - run.first_pid > FEW;
}

/* In place, so that a list that shares the strings has it too. */
void run_close(char *const *environment)
{
    char *value = text_find_variable(environment, GMON_RUN_VARIABLE);

    if (value)
        *value = GMON_RUN_CLOSED_MARK;
}

bool run_is_closed(void)
{
    const char *value = text_find_variable(environ, GMON_RUN_VARIABLE);

    return value && *value == GMON_RUN_CLOSED_MARK;
}

void run_leave(void)
{
    run.pid = 0;
}

bool run_is_this_process(void)
{
    long pid = run.pid ? SYS(getpid, 0) : 0;

    return pid <= 0 || pid == run.pid;
}
