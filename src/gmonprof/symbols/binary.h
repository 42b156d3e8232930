/* An ELF file, with whatever separate debug information can be found for it. Binaries are opened
 * once and stay open. All addresses are link-time ones. */
#ifndef GMONPROF_BINARY_H
#define GMONPROF_BINARY_H

#include "model/profile.h"
#include "symbols/ranges.h"

#include <elfutils/libdwfl.h>

struct binary {
    char *path;
    struct gmon_module *facts;
    char *build_id; /* in hex, or empty */
    guint64 file_size;
    guint64 file_time;
    guint8 address_size;
    bool big_endian;
    guint16 machine;
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    GArray *overlays;
    GArray *symbols;      /* made on first use, like the rest */
    GHashTable *foldable; /* the names of those that may have been folded */
    GHashTable *folded;   /* their lists, by symbol */
    GArray *linked;
    struct names names;
    const char *debug_trouble;
    GArray *unwind_ranges;
    GHashTable *leaves;
    struct debug_index *debug_index;
    struct unwinder *unwinder;
};

struct binary *binary_open(const char *path, const char *sysroot, GError **error);

/* Null if it is not an ELF file. The descriptor stays the caller's, and must stay open. */
struct binary *binary_open_held(const char *path, int descriptor, const char *sysroot);

/* For an image that a recording holds, or null. */
struct binary *binary_open_image(const struct module *module);

/* Looks in the debug directories, then asks debuginfod if DEBUGINFOD_URLS is set. Null if not. */
struct binary *binary_open_by_build_id(const struct module *module, const char *sysroot);

/* The symbol or PLT stub whose extent holds the address, with its name as the value, or null. */
const struct range *binary_find_symbol(struct binary *binary, guint64 address);

/* The function that the unwind table has around the address, or null. */
const struct range *binary_find_unwind_range(struct binary *binary, guint64 address);

/* What a recording would say of it as the program. To g_free. */
struct gmon_module *binary_describe(const struct binary *binary);

#endif
