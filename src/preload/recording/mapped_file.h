/* The memory that holds a recording: a shared mapping of a sparse file, so that a kill loses
 * nothing. No descriptor stays open, and the mapping holds a flock, which tells readers that it
 * is live.
 *
 * Callers: storage.c, and the QEMU plugin.
 * Context: any, signal handlers included.
 * Holding: nothing, to claim from the arena. One thread at a time calls the functions here. */
#ifndef PRELOAD_MAPPED_FILE_H
#define PRELOAD_MAPPED_FILE_H

#include "recording.h"

#include <stdatomic.h>
#include <sys/types.h>

/* Zeroed but for `on_full`, it is closed. */
struct mapped_file {
    struct gmon_arena arena;
    /* Told -EFBIG or -ENOSPC each time that a claim fails. */
    void (*on_full)(long error);
    const char *path; /* the caller's, who changes it on renaming the file */
    size_t size;
    atomic_uint reserved; /* bytes that have their blocks */
    atomic_uint claims_in_progress;
    uint32_t capacity_before_seal;
    enum { UNSEALED, SEALED, SEALED_AND_CUT, SEALED_AND_REMOVED } seal;
    bool is_shared;
    bool has_name;
    bool has_no_lock;
    dev_t device;
    ino_t inode;
};

/* Makes a new file with an empty recording, of at most `size` bytes. Returns 0 or -errno. */
long mapped_file_create(struct mapped_file *file, const char *path, size_t size);

/* The same in plain memory, where there can be no file. False if there is none of that either. */
bool mapped_file_do_without(struct mapped_file *file, size_t size);

/* Like gmon_chunk_claim, from the arena's `timeline_size`. Nobody is told if it fails. */
void *mapped_file_claim_for_timeline(struct mapped_file *file, size_t size);

/* Gives back address space, down to `size` or a little past what is used. */
void mapped_file_shrink(struct mapped_file *file, size_t size);

/* Refuses further claims, and cuts the file to what is used or removes it. What was claimed before
 * stays writable, and where it was. */
void mapped_file_seal(struct mapped_file *file, bool keep);
void mapped_file_unseal(struct mapped_file *file);

/* Unmaps it, and leaves the file as it is. */
void mapped_file_close(struct mapped_file *file);

/* A second mapping, to read, which holds no lock; or null. */
const void *mapped_file_view_first_page(const struct mapped_file *file);

#endif
