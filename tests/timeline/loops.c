/* Programs whose course in time is known. The first argument chooses one. Each prints what it
 * measured itself, as lines of a name, a start and a length, in milliseconds. */
#include "gmonprof.h"
#include "host.h"

BURNER(load_level)
BURNER(simulate)
BURNER(draw)
BURNER(sweep)
BURNER(save)

static double origin;

static double now_ms(void)
{
    return clock_ms(CLOCK_MONOTONIC) - origin;
}

static void tell(const char *name, double start)
{
    printf("%s %.3f %.4f\n", name, start, now_ms() - start);
    fflush(stdout);
}

#define TOLD(name) for (double start_ = now_ms(), once_ = 1; once_; once_ = 0, tell(name, start_))

__attribute__((noipa)) static void collect(double ms)
{
    TOLD ("collect")
        sweep(ms);
}

__attribute__((noipa)) static void fetch_texture(double ms)
{
    TOLD ("fetch_texture")
        usleep((useconds_t)(ms * 1000));
}

__attribute__((noipa)) static void step(void)
{
    simulate(3);
    GMON_BLOCK("draw");
    draw(2);
}

static void phases(void)
{
    TOLD ("load_level")
        load_level(300);
    TOLD ("sleep")
        usleep(300000);
    TOLD ("simulate")
        simulate(300);
    TOLD ("child") {
        if (!fork()) {
            save(300);
            exit(0);
        }
        wait(NULL);
    }
}

/* The frame numbered `slow` collects garbage, and a later one waits. */
static void frames(int count, int slow)
{
    load_level(100);
    for (int i = 0; i < count; i++) {
        TOLD ("frame") {
            GMON_BLOCK("frame");
            step();
            if (slow && i == slow)
                collect(120);
            if (slow && i == slow + 40)
                fetch_texture(200);
        }
        usleep(2000);
    }
}

/* They are a quarter of the CPU time, but little of the run. */
static void hitches(void)
{
    for (int i = 0; i < 480; i++) {
        simulate(2);
        if (i % 60 == 30)
            collect(40);
        usleep(15000);
    }
}

static void naps(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        load_level(7);
        usleep(5000);
        simulate(7);
    }
    TOLD ("save")
        save(400);
}

static void *work_steadily(void *unused)
{
    for (int i = 0; i < 100; i++) {
        step();
        sweep(0.1);
    }
    return unused;
}

/* Each phase is long, but none is rare. */
static void slow_loop(void)
{
    for (int i = 0; i < 8; i++) {
        simulate(120);
        draw(40);
    }
}

static void hang(void)
{
    frames(60, 0);
    GMON_BLOCK("frame");
    collect(0);
    sweep(150);
    raise(SIGKILL);
}

/* Many more passes than the timeline has room for, of which one early one is slow. */
static void crowd(int passes)
{
    for (int i = 0; i < passes; i++) {
        GMON_BLOCK("request");
        (i < passes / 2 ? simulate : draw)(0.04);
        if (i == passes / 10)
            collect(60);
    }
}

static int passes_each;

static void *join_crowd(void *unused)
{
    crowd(passes_each);
    return unused;
}

/* Lengths spread over three powers of ten. The clock is read inside the block and around it. */
static void spread(int passes)
{
    for (int i = 0; i < passes; i++) {
        double wanted = 2.0 / (1 + i * 7919 % 1000);
        double outside = now_ms();
        GMON_BLOCK_BEGIN(one, "spread");
        double start = now_ms();
        double end = start;
        while (end - start < wanted)
            end = now_ms();
        GMON_BLOCK_END(one);
        printf("pass %.6f %.6f\n", end - start, now_ms() - outside);
    }
}

static void reset(void)
{
    frames(20, 0);
    gmon_reset();
    GMON_BLOCK("frame");
    save(200);
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;

    passes_each = count;
    origin = clock_ms(CLOCK_MONOTONIC);
    if (!strcmp(mode, "phases"))
        phases();
    else if (!strcmp(mode, "frames"))
        frames(200, count);
    else if (!strcmp(mode, "hitches"))
        hitches();
    else if (!strcmp(mode, "naps"))
        naps(count);
    else if (!strcmp(mode, "threads"))
        run_threads(3, work_steadily);
    else if (!strcmp(mode, "slow-loop"))
        slow_loop();
    else if (!strcmp(mode, "hang"))
        hang();
    else if (!strcmp(mode, "crowd"))
        crowd(count);
    else if (!strcmp(mode, "crowds"))
        run_threads(4, join_crowd);
    else if (!strcmp(mode, "spread"))
        spread(count);
    else if (!strcmp(mode, "reset"))
        reset();
    else {
        load_level(400);
        simulate(100000);
    }
    return 0;
}
