/* This process's recording, which is made on first use.
 *
 * Callers: any later folder reads it; lifecycle/ seals and resets it.
 * Context: any, signal handlers included.
 * Holding: signals blocked, to open it. To seal, unseal or reset it, no thread may be sampling. */
#ifndef PRELOAD_STORAGE_H
#define PRELOAD_STORAGE_H

#include "recording.h"
#include "recording/file_names.h"

/* Null while another thread creates it, or if there is no memory. */
struct gmon_arena *storage_open(void);

/* Null unless it is open. */
struct gmon_arena *storage_arena(void);

bool storage_is_opening(void);
bool storage_has_file(void);
const struct file_names *storage_names(void);
void storage_keep_problem(const char *text);

/* Of an open recording; null if it had no room. For cpu_totals.c. */
struct gmon_span *storage_span(void);

/* The recording's, or until there is one, what they will start as. For pause.c. */
uint32_t *storage_pause_word(void);
extern struct gmon_pauses *_Atomic storage_pauses;

/* For a forked child to read. It does not keep the recording locked. Null if there can be none. */
const struct gmon_span *storage_view_span(void);
void storage_drop_view(const void *inside);

void storage_set_clock(uint32_t clock);

/* A chunk of an open recording, out of GMON_TIMELINE, or null. */
void *storage_claim_for_timeline(size_t size);

/* Gives back the address space that the host needs in order to live within `limit`. */
void storage_fit_address_space(uint64_t limit);

/* Cuts the file to what is used, or removes it. storage_unseal undoes either. */
void storage_seal(bool keep);
void storage_unseal(void);

/* In a forked child, which lets go of its parent's recording. */
void storage_forget(void);

#endif
