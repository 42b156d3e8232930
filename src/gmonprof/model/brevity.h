/* Shorter forms of C++ names. Strings that are returned are to g_free. */
#ifndef GMONPROF_BREVITY_H
#define GMONPROF_BREVITY_H

#include <glib.h>

#define BREVITY_GAP ".."

/* The name, and then ever shorter forms of it. Each has a gap where it leaves out anything that
 * could tell two functions apart, as in std::vector<..>::insert(..). */
GPtrArray *brevity_forms(const char *name);

/* What all instances of its template have in common. Any other name stays as it is. */
char *brevity_template(const char *name);

/* The scopes and the name alone, as in std::__cxx11::basic_string::compare. */
char *brevity_skeleton(const char *name);

/* The same without the scopes that nobody writes, as in std::basic_string::compare. */
char *brevity_outline(const char *name);

/* The last part of that: compare. */
char *brevity_base(const char *name);

#endif
