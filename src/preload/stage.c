#include "stage.h"

#include "signal_safe.h"

_Atomic enum stage stage;
