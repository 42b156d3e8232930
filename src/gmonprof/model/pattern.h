/* Text matches a pattern that it contains, so that C++ names need no escapes, or that is a regular
 * expression found in it. A function also matches any name that a report shows for it. */
#ifndef GMONPROF_PATTERN_H
#define GMONPROF_PATTERN_H

#include "model/profile.h"

enum { SHORTEST_TAG = 4, LONGEST_TAG = 8 };

typedef struct pattern {
    const char *literal; /* null matches everything */
    GRegex *regex;
    char *outline; /* if it may be a C++ name without its arguments */
    char *tag;     /* if it ends in one; then `words` are those before it */
    char **words;
} Pattern;

struct pattern pattern_new(const char *text);
void pattern_clear(struct pattern *pattern);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pattern, pattern_clear)

bool pattern_matches(const struct pattern *pattern, const char *text);
bool pattern_matches_function(const struct pattern *pattern, const struct function *function);

/* Leaves out the types in its name, so that std:: does not match parse(std::string). */
bool pattern_matches_own_name(const struct pattern *pattern, const struct function *function);

/* Whether it is one of the function's shortened names. */
bool pattern_is_short_name(const struct pattern *pattern, const struct function *function);

/* A number whose first hexadecimal digits, after " #", tell a name from others that look alike.
 * `twin` is the function, if others have the very same name, and otherwise null. */
guint32 pattern_tag(const char *name, const struct function *twin);

/* A pattern for just the functions of that name. To g_free. */
char *pattern_for(const struct function *function);

#endif
