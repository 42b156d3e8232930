/* This process's recording: a shared mapping of a file, or plain memory if there can be no file.
 * No descriptor stays open. */
#ifndef PRELOAD_STORAGE_H
#define PRELOAD_STORAGE_H

#include "recording.h"

/* Creates the recording on first use. Null while another thread does that, or if there is no
 * memory. Signals must be blocked. */
struct gmon_arena *storage_open(void);

/* Null unless it is open. */
struct gmon_arena *storage_arena(void);

bool storage_is_opening(void);
bool storage_has_file(void);
void storage_keep_problem(const char *text);

/* Sampling is paused by a word in the recording, so that another process can reach it. */
bool storage_is_paused(void);
void storage_set_paused(bool paused);

void storage_set_clock(uint32_t clock);

/* Gives back the address space that the host needs in order to live within `limit`. */
void storage_fit_address_space(uint64_t limit);

/* Cuts the file to what is used, or removes it. storage_unseal undoes the cut. */
void storage_seal(bool keep);
void storage_unseal(void);

/* At start, and in a forked child, which lets go of its parent's recording. */
void storage_reset(void);

#endif
