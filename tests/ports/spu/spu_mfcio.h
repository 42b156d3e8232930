/* For newlib's timer library, which wants MFC_DECREMENTER_EVENT. */
#include "machine.h"
