/* Tells the user's own code from the system's. */
#ifndef GMONPROF_ORIGIN_H
#define GMONPROF_ORIGIN_H

#include "model/profile.h"

/* In the language's own libraries, going by its name and its module's. A marker counts too. */
bool origin_is_runtime(const struct function *function);

/* In a system library or from a system header, inlined or not. A marker is neither. */
bool origin_is_system(const struct function *function);

/* That, for each function by its id. To g_free. */
bool *origin_find_system(const struct profile *profile);

#endif
