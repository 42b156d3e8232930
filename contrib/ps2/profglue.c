/* The interface of ps2sdk's libprofglue. */
#include "conventions.h"
#include "profiler.h"

#include "gmon_ps2.h"

/* The SDK calls these at start-up and exit, and has weak ones that do nothing. */
void __gprof_init(void);
void __gprof_cleanup(void);

static bool is_running;

static void complain(const char *line)
{
    if (gmon_profiler.settings.console)
        gmon_profiler.settings.console(line);
}

void gprof_start(void)
{
    int error = gmon_setup(&gmon_gprof_settings);

    is_running = !error || error == -GMON_EBUSY;
    if (!is_running)
        complain(error == -GMON_ENOMEM ? "gmon: the buffer is too small\n"
                                       : "gmon: there is no timer for that rate\n");
    gmon_linked_reset();
    gmon_linked_set_paused(false);
}

void gprof_stop(const char *filename, int should_dump)
{
    if (!is_running)
        return;
    is_running = false;
    int error = gmon_linked_stop(!should_dump ? NULL : filename ? filename : GMON_OUTPUT_NAME);
    if (error && error != -GMON_ESRCH) /* the tables stay, for a gmon_stop to somewhere else */
        complain("gmon: cannot write the profile\n");
    else if (gmon_profiler.settings.buffer == gmon_gprof_settings.buffer)
        gmon_shutdown();
}

void __gprof_init(void)
{
    gprof_start();
}

/* The alarm must not outlive the program. */
void __gprof_cleanup(void)
{
    gprof_stop(GMON_OUTPUT_NAME, true);
    gmon_shutdown();
}
