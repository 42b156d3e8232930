/* The file that a loaded image came from, which may since have moved, changed or gone.
 *
 * Callers: unwind/; lifecycle/ and wrap/ tell it of chroot.
 * Context: any, signal handlers included.
 * Holding: nothing. */
#ifndef PRELOAD_LOADED_FILE_H
#define PRELOAD_LOADED_FILE_H

#include "unwind/loaded_elf.h"

#include <limits.h>

enum whereabouts {
    FILE_IS_THERE,
    FILE_IS_GONE,         /* the path is where it was */
    FILE_IS_OUT_OF_SIGHT, /* it may be at the path, outside a chroot */
};

/* The path is as the process sees it. */
enum whereabouts loaded_file_find(const struct loaded_elf *image, struct memory *memory,
                                  char path[PATH_MAX]);

struct file_view {
    const uint8_t *bytes; /* null if it failed */
    size_t size;          /* even then, if there was another file */
};

/* Each maps the whole file if it is the image's: the one at a path, or by any way that /proc has
 * to a file without one. */
struct file_view loaded_file_map(const struct loaded_elf *image, struct memory *memory,
                                 const char *path);
struct file_view loaded_file_map_gone(const struct loaded_elf *image, struct memory *memory);
void loaded_file_unmap(struct file_view view);

/* Readable, or null. */
const Elf64_Shdr *loaded_file_sections(struct file_view view, struct memory *memory, size_t *count);

/* Call the first before chroot, and the second if that succeeds. */
void loaded_file_before_chroot(void);
void loaded_file_accept_root(const char *directory);

/* Empty unless the process has changed its root. */
const char *loaded_file_root(void);

#endif
