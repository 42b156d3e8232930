/* Finds the very file that a module was loaded from. */
#ifndef GMONPROF_LOCATE_H
#define GMONPROF_LOCATE_H

#include "symbols/binary.h"
#include "symbols/symbolize.h"

/* Null, with a warning that says what to do, if it is nowhere to be found. */
struct binary *locate_binary(struct profile *profile, const struct module *module,
                             const struct symbol_options *options);

#endif
