/* Shortens names so that no two functions print alike. Where they would, each gets a tag such as
 * #3fa2, which commands take back. Strings that are returned are to g_free. */
#ifndef GMONPROF_SHORT_NAMES_H
#define GMONPROF_SHORT_NAMES_H

#include "model/profile.h"

typedef struct short_names ShortNames;

/* `other` is a second profile, or null. Both must outlast it. */
struct short_names *short_names_new(const struct profile *profile, const struct profile *other);
void short_names_free(struct short_names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShortNames, short_names_free)

/* The longest form that fits. `function` is null if the name stands for all that have it. */
char *short_names_fit(struct short_names *names, const char *name, const struct function *function,
                      guint width);

/* For a sentence: with no arguments. */
char *short_names_outline(struct short_names *names, const struct function *function);

#endif
