#include "process/run.h"

#include "conventions.h"
#include "hash.h"
#include "os/system_calls.h"
#include "os/text.h"

#include <unistd.h>

#include "os/signal_safe.h"

struct run run;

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
