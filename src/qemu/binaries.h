/* The guest's ELF files. Each is read once and kept.
 *
 * Callers: any file of the plugin.
 * Context: ordinary code in any of QEMU's threads, never a signal handler.
 * Holding: nothing. */
#ifndef GMONQEMU_BINARIES_H
#define GMONQEMU_BINARIES_H

#include "format.h"

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct binary {
    char *path;
    GElf_Ehdr header;
    GArray *segments; /* the loaded ones, as GElf_Phdr */
    struct gmon_module *facts;
    bool is_program; /* and not a library */
    void *image;     /* of a vDSO, which is in no file */
};

/* Null if it is not a readable ELF file. Any thread may call it. */
const struct binary *binary_open(const char *path);

/* The vDSO that QEMU 8.2 and later give the guest, if these bytes of memory start with it. */
const struct binary *binary_open_vdso(const void *bytes, gsize size);

/* False if no segment holds that byte of the file. */
bool binary_address_of(const struct binary *binary, guint64 offset, guint64 *address);

bool binary_holds(const struct binary *binary, guint64 address);
bool binary_has_code_at(const struct binary *binary, guint64 address);

/* Held across fork. */
extern GMutex binaries_lock;

#endif
