/* Finds the parts of a demangled C++ or Rust name. Brackets that do not pair are plain text. */
#ifndef GMONPROF_SYNTAX_H
#define GMONPROF_SYNTAX_H

#include <glib.h>
#include <stdbool.h>

enum bracket { NO_BRACKET, TEMPLATE_ARGUMENTS, PARAMETERS, OTHER_BRACKET };

/* One for each byte of the name. */
struct mark {
    enum bracket opens;
    guint end;        /* where that bracket closes */
    bool is_operator; /* it is in an operator's name, as each byte of operator<< is */
};

/* To g_free. */
struct mark *syntax_mark(const char *name);

/* The next place that is not inside the bracket, if any, that opens here. */
static inline guint syntax_skip(const struct mark *marks, guint at)
{
    return (marks[at].opens ? marks[at].end : at) + 1;
}

/* Where the name starts, after the return type that a template function has. */
guint syntax_name_start(const char *name, const struct mark *marks);

/* Where the part after the next :: starts, or 0. */
guint syntax_next_scope(const char *name, const struct mark *marks, guint from);

#endif
