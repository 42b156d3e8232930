#include "process/profiling_stage.h"

#include "os/signal_safe.h"

_Atomic enum stage stage;
