/* Enters threads' names in the recording. */
#ifndef PRELOAD_LABEL_H
#define PRELOAD_LABEL_H

#include "thread.h"

/* Brings the locked thread's `account.label` up to date with its name. */
void label_refresh(struct thread *thread, struct gmon_arena *arena);

void label_forget_all(void);

#endif
