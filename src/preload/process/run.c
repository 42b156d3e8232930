#include "process/run.h"

#include "hash.h"
#include "os/system_calls.h"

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

void run_leave(void)
{
    run.pid = 0;
}

bool run_is_this_process(void)
{
    long pid = run.pid ? SYS(getpid, 0) : 0;

    return pid <= 0 || pid == run.pid;
}
