/* Follows a guest through exec. QEMU leaves that to the host's kernel, which would run the new
 * program with no emulator, or with one that has no plugin.
 *
 * Callers: plugin.c.
 * Context: QEMU's system call callbacks, while other threads run on.
 * Holding: nothing. */
#ifndef GMONQEMU_EXEC_H
#define GMONQEMU_EXEC_H

#include <glib.h>
#include <stdbool.h>

bool exec_is_call(gint64 number);

/* Finishes the recording if the exec is likely to succeed, and then starts QEMU again if the new
 * program is for the guest's machine. Otherwise it returns, and QEMU makes the call. */
void exec_follow(gint64 number, const guint64 arguments[4]);

#endif
