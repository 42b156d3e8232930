#include "r2d.h"

int main(void)
{
    static struct gmon_settings settings;

#ifdef FILES
    board_has_files = true;
#endif
    return workload_run(&settings, "gmon.out");
}
