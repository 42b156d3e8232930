/* The file that holds the first recording while the program runs, and after it has crashed. */
#ifndef GMON_LIVE_FILE_H
#define GMON_LIVE_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* Leaves nothing behind. */
bool gmon_live_file_is_possible(void);

/* Fills it with zeros, and maps it if it can. */
bool gmon_live_file_create(uint32_t size);
void gmon_live_file_remove(void);

/* Of the mapping, in the PPE's memory. 0 if there is none. */
uint64_t gmon_live_file_address(void);

/* The PPE does these. They use no channel and keep errno, so they are safe in an interrupt. */
bool gmon_live_file_read(void *bytes, uint32_t size, uint32_t offset);
bool gmon_live_file_write(const void *bytes, uint32_t size, uint32_t offset);

#endif
