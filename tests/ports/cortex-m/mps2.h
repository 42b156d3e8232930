/* QEMU's mps2 boards. */
#include "workload.h"

#include <gmon_cortex_m.h>

enum { MPS2_HZ = 25000000 };
