/* What a recording says of an ELF file in order to know it again: its build id, or failing that
 * its size and time.
 *
 * Callers: gmonprof and the QEMU plugin. The library has no libelf, and reads the same from
 *   memory in preload/unwind/loaded_elf.c.
 * Context: ordinary code.
 * Holding: the sole use of `elf`. */
#ifndef COMMON_ELF_IDENTITY_H
#define COMMON_ELF_IDENTITY_H

#include "format.h"

#include <libelf.h>
#include <sys/stat.h>

/* Sets the entry point and the identity, and zeroes the rest. */
void elf_identify(Elf *elf, const struct stat *file, struct gmon_module *facts);

/* In nanoseconds, as `file_time` has it. */
uint64_t elf_file_time(const struct stat *file);

#endif
