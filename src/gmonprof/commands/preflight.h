/* Tells beforehand whether LD_PRELOAD can reach a program. */
#ifndef GMONPROF_PREFLIGHT_H
#define GMONPROF_PREFLIGHT_H

/* Null if it can, or else the reason and what to do, to g_free. A script is judged by its
 * interpreter. */
char *preflight_find_obstacle(const char *command);

#endif
