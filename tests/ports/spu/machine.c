/* The decrementer, interrupts and DMA, in place of channels.s and newlib's first-level handler.
 * Code built with -fsanitize-coverage=trace-pc takes one tick for each basic block, and can be
 * interrupted at each, so every run is the same. */
#include "machine.h"

#include "channels.h"

enum { DECREMENTER_HANDLER = 26, QUADWORD = 16, LARGEST_DMA = 16384, PAGE = 4096 };

void __sanitizer_cov_trace_pc(void);
uint32_t gmon_port_mask(void);
void gmon_port_unmask(uint32_t before);
unsigned spu_clock_slih(unsigned events);

struct machine machine = {.shortest_period = UINT32_MAX};
unsigned (*__spu_slih_handlers[33])(unsigned events);
volatile uint32_t gmon_spu_link;

static uint32_t decrementer;
static uint32_t event_mask;
static bool has_event;
static bool is_in_interrupt;
static uint32_t interrupted_pc;
static uint32_t interrupted_link;

static void interrupt(void)
{
    is_in_interrupt = true;
    machine.interrupts_are_on = has_event = false;
    __spu_slih_handlers[DECREMENTER_HANDLER](MFC_DECREMENTER_EVENT);
    require(!machine.interrupts_are_on, "interrupts came on in a handler\n");
    if (decrementer < machine.shortest_period)
        machine.shortest_period = decrementer;
    if (decrementer > machine.longest_period)
        machine.longest_period = decrementer;
    machine.interrupts_are_on = true;
    is_in_interrupt = false;
}

void __sanitizer_cov_trace_pc(void)
{
    if (is_in_interrupt)
        return;
    if (decrementer-- == 0)
        has_event = true;
    if (has_event && machine.interrupts_are_on && event_mask & MFC_DECREMENTER_EVENT) {
        interrupted_pc = (uintptr_t)__builtin_return_address(0);
        interrupted_link = (uintptr_t)__builtin_return_address(1);
        interrupt();
    }
}

unsigned machine_read(enum channel channel)
{
    if (channel == SPU_RdMachStat)
        return machine.interrupts_are_on;
    return channel == SPU_RdDec ? decrementer : event_mask;
}

void machine_write(enum channel channel, unsigned value)
{
    if (channel == SPU_WrDec)
        decrementer = value;
    else if (channel == SPU_WrEventMask)
        event_mask = value;
    else if (value & MFC_DECREMENTER_EVENT)
        has_event = false;
}

uint32_t gmon_port_mask(void)
{
    bool before = machine.interrupts_are_on;

    machine.interrupts_are_on = false;
    return before;
}

void gmon_port_unmask(uint32_t before)
{
    if (before)
        machine.interrupts_are_on = true;
}

void gmon_spu_dma(void *local, uint64_t far, uint32_t size, enum gmon_dma_command command)
{
    uint8_t *mapped = (uint8_t *)(uintptr_t)(far - FAR_BIAS);
    uint32_t whole_pages = (machine.mapping_size + PAGE - 1) / PAGE * PAGE;

    require(!is_in_interrupt, "DMA in an interrupt\n");
    require(!machine.interrupts_are_on, "DMA with interrupts on\n");
    require(!machine.has_tag_status, "DMA took the program's tag status\n");
    require(((uintptr_t)local | far | size) % QUADWORD == 0, "DMA is not aligned\n");
    require(size && size <= LARGEST_DMA, "DMA has a wrong size\n");
    require(machine.mapping && far >= machine.mapping &&
                far + size <= machine.mapping + whole_pages,
            "DMA outside the mapping\n");
    machine.transfers++;
    if (command == GMON_DMA_GET)
        __builtin_memcpy(local, mapped, size);
    else
        __builtin_memcpy(mapped, local, size);
}

uint32_t gmon_spu_has_tag_status(void)
{
    return machine.has_tag_status;
}

uint32_t gmon_spu_interrupted_pc(void)
{
    require(is_in_interrupt, "SRR0 was read outside an interrupt\n");
    return interrupted_pc;
}

uint64_t gmon_spu_image_address(void)
{
    return 0x10012345680;
}

unsigned gmon_spu_slih(unsigned events)
{
    gmon_spu_link = interrupted_link;
    return spu_clock_slih(events);
}
