/* Uses all of gmonprof.h, as C or C++, and prints what it reads back. */
#include "host.h"

#include <gmonprof.h>

BURNER(loading)
BURNER(level_one)
BURNER(level_two)
BURNER(discarded)

static int frame(int number)
{
    GMON_BLOCK("frame");
    GMON_POINT("tick");
    if (number % 2)
        return 1;
    GMON_BLOCK_BEGIN(rest, "rest");
    usleep(10000);
    GMON_BLOCK_END(rest);
    return 0;
}

static void *work(void *unused)
{
    for (int i = 0; i < 100000; i++)
        GMON_POINT("in thread </script>");
    return unused;
}

static void print(const struct gmon_figures *figures, void *label)
{
    printf("%s|%s|%s|%u|%d|%d|%lu|%lu|%lu|%lu|%lu\n", (const char *)label, figures->name,
           basename(figures->file), figures->line, figures->is_block, figures->is_enabled,
           figures->count, figures->total_ns, figures->self_ns, figures->mean_ns,
           figures->longest_ns);
}

static void frames(const char *label)
{
    for (int i = 0; i < 10; i++)
        frame(i);
    gmon_trace_list(print, (void *)label);
}

static void levels(void)
{
    loading(100);
    gmon_start();
    level_one(200);
    frame(1);
    printf("stop %d", gmon_stop("missing/one.out"));
    printf(" %d", gmon_stop("one.out"));
    loading(100);
    gmon_start();
    level_two(150);
    gmon_pause();
    loading(100);
    frame(1);
    gmon_resume();
    level_two(150);
    printf(" %d", gmon_stop("two.out"));
    gmon_start();
    discarded(100);
    printf(" %d\n", gmon_stop(NULL));
}

int main(int argc, char **argv)
{
    struct gmon_figures figures;

    printf("present %d, resolution %d\n", gmon_is_present(),
           gmon_resolution_ns() > 0 && gmon_resolution_ns() < 100);
    if (argc > 1 && argv[1][0] == 'l') {
        levels();
        return 0;
    }
    gmon_trace_enable("tick", false);
    frames("tick off");
    gmon_trace_enable(NULL, false);
    gmon_trace_enable("tick", true);
    frames("only tick");
    gmon_trace_enable(NULL, true);
    gmon_trace_reset("rest");
    frames("rest reset");
    gmon_trace_reset(NULL);
    run_threads(3, work);
    frames("all reset");
    if (gmon_trace_read("tick", &figures) && !gmon_trace_read("absent", &figures))
        print(&figures, (void *)"read");
    return 0;
}
