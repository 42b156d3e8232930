#ifndef GMON_ARCH_H
#define GMON_ARCH_H

/* In channels.s. */
uint32_t gmon_port_mask(void);
void gmon_port_unmask(uint32_t before);

/* In tables.c. near_slots.h says what they do. */
uint32_t gmon_port_far_size(void);
struct gmon_hit *gmon_port_fetch(uint32_t first, uint32_t count);
void gmon_port_store(uint32_t first, uint32_t count);
void gmon_port_store_head(void);

#endif
