/* What stands for an SPU and its PPE under qemu-ppc. */
#ifndef MACHINE_H
#define MACHINE_H

#include <stdbool.h>
#include <stdint.h>

enum { MFC_DECREMENTER_EVENT = 0x20 };
enum channel {
    SPU_RdDec,
    SPU_WrDec,
    SPU_RdEventMask,
    SPU_WrEventMask,
    SPU_WrEventAck,
    SPU_RdMachStat
};

/* The mapping is this far above where it really is, as it may be in a 64-bit PPE program. */
#define FAR_BIAS 0x40000000000ULL

struct machine {
    bool interrupts_are_on;
    bool is_measuring; /* so the tables may be touched only with interrupts masked */
    bool has_tag_status;
    uint64_t mapping;
    uint32_t mapping_size;
    uint32_t transfers;
    uint32_t shortest_period;
    uint32_t longest_period;
};

extern struct machine machine;

unsigned machine_read(enum channel channel);
void machine_write(enum channel channel, unsigned value);

/* In ppe.c. */
bool has_option(const char *name);
void board_print(const char *line);
void print_figure(const char *name, uint32_t value);
void require(bool is_true, const char *complaint);
void crash(void);

#endif
