/* Marks a pipe as carrying what was read from a profile. With LD_PRELOAD exported, the program at
 * its other end would otherwise begin a run, and replace that profile.
 *
 * Callers: lifecycle/, and gmonprof.
 * Context: start-up, before anything is written.
 * Holding: nothing. */
#ifndef PRELOAD_READER_PIPE_H
#define PRELOAD_READER_PIPE_H

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

/* It means nothing on a pipe, and outlasts the writer. */
enum { READER_PIPE_MARK = S_ISVTX };

/* A pipe with a name would keep the mark for good. */
static inline void reader_pipe_mark_stdout(void)
{
    struct statfs system;
    struct stat pipe;

    if (fstatfs(STDOUT_FILENO, &system) == 0 && system.f_type == PIPEFS_MAGIC &&
        fstat(STDOUT_FILENO, &pipe) == 0)
        fchmod(STDOUT_FILENO, pipe.st_mode | READER_PIPE_MARK);
}

#endif
