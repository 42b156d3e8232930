/* The workload through GLdc's interface. */
#include "r2d.h"

int main(void)
{
    static char path[] = "/pc/game.out";

#ifdef FILES
    board_has_files = true;
#endif
    profiler_init(path);
    path[0] = '\0'; /* it has been copied */
    GMON_POINT("early");

    profiler_start();
    profiler_stop();
    profiler_start();
    profiler_start();
    board_expect(workload_frames(), "wrong results\n");
    profiler_stop();

    profiler_start(); /* adds to the profile, which the clean-up writes again */
    GMON_POINT("last");
    profiler_clean_up();
    profiler_stop();
    board_expect(!board_routes_timer, "the timer was kept\n");
    board_print("workload ok\n");
    return 0;
}
