/* The paths of this process's files. */
#ifndef PRELOAD_NAMES_H
#define PRELOAD_NAMES_H

#include <limits.h>

struct names {
    char directory[PATH_MAX];
    char recording[PATH_MAX];
    char output[PATH_MAX];
};

extern struct names names;

/* Sets the suffixed names, which no other process has. Returns 0 or -errno. */
long names_choose_unique(void);

/* For the first process, once its recording exists and is locked: moves it to the plain name,
 * unless a live process has that. */
void names_take_plain(void);

/* For the first process, when its recording has no file. */
void names_assume_plain(void);

#endif
