#define GMON_RAM 0x80003100U /* above the vectors */
#define GMON_RAM_END 0x81800000U

#include "powerpc_stack.h"
