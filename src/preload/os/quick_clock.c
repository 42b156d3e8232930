#include "os/quick_clock.h"

#include "os/system_calls.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

#include "os/signal_safe.h"

typedef int (*clock_reader)(clockid_t clock, struct timespec *time);

SAMPLE_DATA static _Atomic(clock_reader) reader;
SAMPLE_DATA static _Atomic uint64_t tick_period;

static int read_by_system_call(clockid_t clock, struct timespec *time)
{
    return (int)SYS(clock_gettime, clock, time);
}

/* The whole file is mapped, with its section headers. Valgrind and older QEMUs have none. */
SELDOM static clock_reader find_reader(void)
{
    uintptr_t base = getauxval(AT_SYSINFO_EHDR);
    const ElfW(Ehdr) *header = (const void *)base;

    for (size_t i = 0; header && i < header->e_shnum; i++) {
        const ElfW(Shdr) *sections = (const void *)(base + header->e_shoff);
        const ElfW(Sym) *symbols = (const void *)(base + sections[i].sh_offset);
        size_t count =
            sections[i].sh_type == SHT_DYNSYM ? sections[i].sh_size / sizeof *symbols : 0;

        for (size_t k = 0; k < count; k++) {
            const char *name =
                (const char *)(base + sections[sections[i].sh_link].sh_offset + symbols[k].st_name);
            if (!strcmp(name, "__vdso_clock_gettime") || !strcmp(name, "__kernel_clock_gettime"))
                return (clock_reader)(base + symbols[k].st_value -
                                      (sections[i].sh_addr - sections[i].sh_offset));
        }
    }
    return read_by_system_call;
}

uint64_t quick_clock_now(void)
{
    struct timespec now = {0};

    if (!reader)
        atomic_compare_exchange_strong(&reader, &(clock_reader){NULL}, find_reader());
    reader(CLOCK_MONOTONIC, &now);
    return sys_nanoseconds(now);
}

void quick_clock_stop(void)
{
    reader = read_by_system_call;
}

SELDOM static uint64_t read_tick_period(void)
{
    struct timespec tick = {0};

    if (SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick) == 0)
        tick_period = (uint64_t)tick.tv_nsec;
    return tick_period;
}

uint64_t kernel_tick_period(void)
{
    return atomic_load(&tick_period) ?: read_tick_period();
}
