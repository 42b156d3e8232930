/* The names of one SPU context's files. gmon_spu.h has the profile's. */
#ifndef GMON_NAMES_H
#define GMON_NAMES_H

#include <stdint.h>

/* 0, as it is at first, stands for a standalone program. */
void gmon_spu_set_context(uint64_t context);

const char *gmon_spu_live_path(void);

#endif
