/* Controls the profiler from inside the program. Link with -lgmonpreload.
 *
 * Both functions act on the whole process, and are safe in any thread and in a signal handler. */
#ifndef GMONPROF_H
#define GMONPROF_H

#ifdef __cplusplus
extern "C" {
#endif

/* Time that passes while paused is counted, but charged to no function. GMON_START=paused starts
 * a process that way. */
void gmon_pause(void);
void gmon_resume(void);

#ifdef __cplusplus
}
#endif

#endif
