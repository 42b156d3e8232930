/* Starts this emulator again, with its options and the plugin, on another program.
 *
 * Callers: exec.c.
 * Context: QEMU's system call callback, once the recording is finished.
 * Holding: nothing. */
#ifndef GMONQEMU_RELAUNCH_H
#define GMONQEMU_RELAUNCH_H

/* Takes what execve takes. Returns only if that fails. */
void relaunch(const char *path, char **words, char **environment);

#endif
