/* The SPU program. Options on the command line choose what it does besides the workload. */
#include "machine.h"

#include <errno.h>
#include <gmon_spu.h>

/* newlib's spu_timer.h, which the linter does not have. */
int spu_timer_alloc(int interval, void (*handler)(int id));
int spu_timer_start(int id);
uint64_t spu_clock_read(void);

bool workload_frames(void);
int workload_run(struct gmon_settings *settings, const char *path);

enum { OWN_INTERVAL = 9973, SMALL_CALLS_SIZE = 18 * 12 };

static uint32_t own_expiries;

static void own_handler(int id)
{
    (void)id;
    own_expiries++;
}

void gmon_spu_configure(struct gmon_settings *settings)
{
    gmon_spu_avoids_dma = has_option("avoid-dma");
    if (has_option("flush"))
        settings->calls_size = SMALL_CALLS_SIZE;
}

static void run_frames(void)
{
    machine.is_measuring = true;
    errno = EDOM;
    bool is_right = workload_frames();
    require(is_right && errno == EDOM, is_right ? "errno changed\n" : "wrong results\n");
    machine.is_measuring = false;
}

/* More times than newlib has timers. */
static int set_up_repeatedly(void)
{
    static uint64_t buffer[128];

    for (int i = 0; i < 5; i++) {
        struct gmon_settings settings = {.buffer = buffer, .buffer_size = sizeof buffer};
        require(gmon_setup(&settings) == 0, "setup failed\n");
        gmon_shutdown();
        require(!machine.interrupts_are_on, "interrupts stayed on\n");
    }
    return workload_run(&(struct gmon_settings){0}, "own.out");
}

int main(void)
{
    if (has_option("own-setup"))
        return set_up_repeatedly();
    machine.has_tag_status = has_option("tag-status");
    if (has_option("own-timer"))
        spu_timer_start(spu_timer_alloc(OWN_INTERVAL, own_handler));
    run_frames();
    if (has_option("flush")) {
        require(gmon_flush(gmon_spu_path()) == 0, "flush failed\n");
        run_frames();
    }
    if (has_option("crash"))
        crash();
    print_figure("transfers", machine.transfers);
    print_figure("ticks", (uint32_t)spu_clock_read());
    print_figure("shortest_period", machine.shortest_period);
    print_figure("longest_period", machine.longest_period);
    print_figure("own_expiries", own_expiries);
    return 0;
}
