/* What channels.s has, besides the masking in arch.h. */
#ifndef GMON_CHANNELS_H
#define GMON_CHANNELS_H

#include <stdint.h>

/* The fenced commands, so that a get sees the put before it. */
enum gmon_dma_command { GMON_DMA_PUT = 0x22, GMON_DMA_GET = 0x42 };

/* Returns when the transfer is over. Both addresses and the size are multiples of 16, the size is
 * at most 16 KiB, and interrupts are masked. */
void gmon_spu_dma(void *local, uint64_t far, uint32_t size, enum gmon_dma_command command);

/* Not 0 if the MFC has a tag status that the program has yet to read. */
uint32_t gmon_spu_has_tag_status(void);

/* For use in an interrupt. */
uint32_t gmon_spu_interrupted_pc(void);

/* Where the SPU program's ELF image is in the PPE's memory, or 0 if it is not embedded there. */
uint64_t gmon_spu_image_address(void);

/* A second-level handler: leaves the interrupted code's link register in gmon_spu_link, and goes on
 * to newlib's spu_clock_slih. */
unsigned gmon_spu_slih(unsigned events);
extern volatile uint32_t gmon_spu_link;

#endif
