/* What runs on the Malta: the one that SCENARIO names. */
#include "workload.h"

#include <gmon_ps2.h>

extern bool board_timer_is_on;
extern bool board_has_own_vector;
extern unsigned board_wrong_pc_period;
extern const struct gmon_files board_files;

#ifndef SCENARIO
#define SCENARIO control_api
#endif
#ifndef RATE
#define RATE 0
#endif

void __gprof_init(void);
void __gprof_cleanup(void);
void board_main(void);
int main(void);

#ifndef EXAMPLE /* which has the default ones */
static uint64_t buffer[2048];
const struct gmon_settings gmon_gprof_settings = {
    .buffer = buffer, .buffer_size = sizeof buffer, .files = &board_files, .rate = RATE};
#endif

static void run_frames(void)
{
    board_print(workload_frames() ? "workload ok\n" : "wrong results\n");
}

__attribute__((unused)) static void control_api(void)
{
    workload_run(&(struct gmon_settings){0}, "gmon.out");
}

__attribute__((unused)) static void own_vector(void)
{
    board_has_own_vector = true;
    control_api();
}

__attribute__((unused)) static void whole_run(void)
{
    __gprof_init();
    run_frames();
    __gprof_cleanup();
}

__attribute__((unused)) static void sessions(void)
{
    __gprof_init();
    workload_frames();
    gprof_stop("discarded.out", 0);
    gprof_stop("not-running.out", 1);
    gprof_start();
    workload_frames();
    gprof_start();
    run_frames();
    gprof_stop("kept.out", 1);
    if (board_timer_is_on)
        board_print("the timer is still on\n");
    __gprof_cleanup();
}

__attribute__((unused)) static void bsd(void)
{
    gmon_use_bsd_format(true);
    whole_run();
}

/* Every sample is in one bin, which 16 bits cannot hold. */
__attribute__((unused)) static void bsd_overflow(void)
{
    board_wrong_pc_period = 1;
    gmon_use_bsd_format(true);
    __gprof_init();
    for (int i = 0; i < 5; i++)
        run_frames();
    __gprof_cleanup();
}

__attribute__((unused)) static void wrong_addresses(void)
{
    board_wrong_pc_period = 2;
    whole_run();
}

#ifdef EXAMPLE
static void example(void)
{
    __gprof_init();
    main();
    __gprof_cleanup();
    board_print("workload ok\n");
}
#endif

void board_main(void)
{
    SCENARIO();
}
