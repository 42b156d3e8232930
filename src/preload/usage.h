/* Enters in the recording how much CPU time the process and its children have used. */
#ifndef PRELOAD_USAGE_H
#define PRELOAD_USAGE_H

void usage_restart(void);

/* The recording must be open. */
void usage_update(void);

#endif
