/* The names of this process's files, and its gmon.out. Call these under store_lock. */
#ifndef GMONQEMU_FILES_H
#define GMONQEMU_FILES_H

#include "format.h"

#include <glib.h>

/* The names have a suffix that no other image has, until files_take_plain_names. */
void files_choose_names(guint32 image_id);
void files_take_plain_names(void);
void files_give_up_plain_names(void);

/* To g_free. */
char *files_recording_path(void);

/* Going past this size would raise SIGXFSZ in the guest. */
guint64 files_largest(void);

void files_write_gmon_out(const struct gmon_header *header);

#endif
