/* Finds the very file that a module was loaded from. */
#ifndef GMONPROF_LOCATE_H
#define GMONPROF_LOCATE_H

#include "symbols/binary.h"
#include "symbols/symbolize.h"

/* Null if it is nowhere to be found. `cause` may be set either way. */
struct binary *locate_binary(struct profile *profile, const struct module *module,
                             const struct symbol_options *options, GError **cause);

#endif
