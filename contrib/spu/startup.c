/* What newlib's start-up code and _mcount call. The three must be in one object: _mcount is linked
 * after this library, and would otherwise bring in newlib's own, with a second __monstartup. */
#include "profiler.h"

#include "channels.h"
#include "files.h"
#include "gmon_spu.h"
#include "names.h"
#include "tables.h"

#include <stdlib.h>

#pragma weak gmon_spu_configure

enum { BUFFER_SIZE = 4096 };

void __mcount_internal(uintptr_t from, uintptr_t to);

bool gmon_spu_avoids_dma;

static void complain(const char *problem, const char *detail)
{
    gmon_spu_print("gmonport: ");
    gmon_spu_print(problem);
    gmon_spu_print(detail);
    gmon_spu_print("\n");
}

static const char *explain(int error)
{
    switch (-error) {
    case GMON_EINVAL:
        return "the timebase is unknown, or cannot give the rate";
    case GMON_ENOMEM:
        return "the buffer is too small";
    case GMON_EBUSY:
        return "all of newlib's timers are taken";
    default:
        return "there is no room on the disk for the tables";
    }
}

void __monstartup(unsigned long long context)
{
    static uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];
    struct gmon_settings settings = {.buffer = buffer, .buffer_size = sizeof buffer};

    if (gmon_profiler.mode != GMON_OFF)
        return;
    gmon_spu_set_context(context);
    if (gmon_spu_configure)
        gmon_spu_configure(&settings);

    int error = gmon_setup(&settings);
    if (error) {
        complain("not profiling: ", explain(error));
        return;
    }
    if (atexit(__mcleanup) != 0)
        complain("cannot run at exit, so the profile will be in ", gmon_spu_live_path());
    gmon_linked_set_paused(false);
}

void __mcleanup(void)
{
    if (gmon_profiler.mode == GMON_OFF)
        return;
    if (gmon_linked_stop(gmon_spu_path()) == 0) {
        gmon_shutdown();
        return;
    }
    complain("cannot write ", gmon_spu_path());
    if (gmon_port_far_size())
        complain("the samples and calls are in ", gmon_spu_live_path());
}

/* A DMA command is several channel writes, which cannot be read back. So there must be no DMA in an
 * interrupt, which may have cut into the program's own. Interrupts that are on rule that out. */
void __mcount_internal(uintptr_t from, uintptr_t to)
{
    uint32_t were_on = gmon_port_mask();

    gmon_tables_allow_dma(were_on && !gmon_spu_avoids_dma && !gmon_spu_has_tag_status());
    gmon_count_call((uint32_t)from, (uint32_t)to);
    gmon_tables_allow_dma(false);
    gmon_port_unmask(were_on);
}
