/* What kind of file a command is. */
#ifndef GMONPROF_PROGRAM_H
#define GMONPROF_PROGRAM_H

#include <gelf.h>
#include <stdbool.h>

struct program {
    GElf_Ehdr header;
    bool is_dynamic;
};

/* False if it is not a readable ELF file. */
bool program_inspect(const char *path, struct program *program);

/* Whether it is for the kind of machine that gmonprof is. */
bool program_is_native(const struct program *program);

#endif
