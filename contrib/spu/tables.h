/* The slots are in the live file, and local store has a window on them. */
#ifndef GMON_TABLES_H
#define GMON_TABLES_H

#include <stdbool.h>
#include <stdint.h>

/* Before the buffer is divided. Where no file can be made, the tables go in the buffer. */
void gmon_tables_choose_place(void);

/* After it is divided. */
bool gmon_tables_open(void);
void gmon_tables_close(void);

/* Interrupts are masked for as long as it is allowed. Otherwise the PPE moves the slots. */
void gmon_tables_allow_dma(bool is_allowed);

/* How many times slots could not be read, and were taken to be empty. */
uint32_t gmon_tables_failed_reads(void);

#endif
