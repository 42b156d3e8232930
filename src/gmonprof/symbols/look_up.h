/* Fills in each module's names, from the best source that there is for each address. */
#ifndef GMONPROF_LOOK_UP_H
#define GMONPROF_LOOK_UP_H

#include "symbols/symbolize.h"

enum caching { WITHOUT_CACHE, WITH_CACHE };

/* Warns of each module that is left without names, or whose debug information cannot be read. */
void look_up_names(struct profile *profile, const struct symbol_options *options,
                   enum caching caching);

#endif
