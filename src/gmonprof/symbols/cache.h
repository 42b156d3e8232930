/* The user's cache of names, for recordings that hold none. It has a file for each build, and drops
 * those that were used longest ago. No failure here is an error. */
#ifndef GMONPROF_CACHE_H
#define GMONPROF_CACHE_H

#include "model/profile.h"

void cache_read(const struct module *module, GStringChunk *strings, struct names *names);
void cache_add(const struct module *module, GStringChunk *strings, const struct names *names);

#endif
