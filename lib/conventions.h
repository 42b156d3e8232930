/* What the libraries and gmonprof agree on, besides the format. */
#ifndef GMON_CONVENTIONS_H
#define GMON_CONVENTIONS_H

#define GMON_RECORDING_NAME "gmon.rec"
#define GMON_OUTPUT_NAME "gmon.out"
#define GMON_OUTPUT_REMEDY "; gmonprof export --format gmon can make it from "
#define GMON_VDSO_PATH "[vdso]"

/* Ties the processes of a run together: RUN_ID:FIRST_PID:START_DIRECTORY, the id in hex. One
 * that starts with the mark is closed, and no more of its programs are profiled. */
#define GMON_RUN_VARIABLE "GMON_RUN"
#define GMON_RUN_CLOSED_MARK '-'

/* A port's recording has this function's address as its program's entry. */
#define GMON_LANDMARK "gmon_unattributed"

/* A port's sample in one of these has the interrupted address in place of its link register. */
#define GMON_HELD_OFF_LANDMARK "gmon_interrupts_held_off"
#define GMON_BLOCKED_LANDMARK "gmon_thread_blocked"

/* Starts each line of a recording that goes out as text. */
#define GMON_TEXT_MARK "@gmon"

/* Those that can be asked for, indexed by gmon_clock. */
#define GMON_CLOCK_NAMES "auto", "itimer", "thread", "perf", "wall"
#define GMON_CLOCK_SUMMARY "auto, itimer, thread, perf or wall"

enum {
    GMON_HIGHEST_RATE = 10000,
    GMON_GREATEST_DEPTH = 65536,
    GMON_MOST_MEMORY_MIB = 4095,
    GMON_MOST_TIMELINE_MIB = 1024,
};

/* Of the QEMU plugin, in blocks. */
#define GMON_DEFAULT_PERIOD 10000
#define GMON_DEFAULT_BURST 16
#define GMON_LONGEST_PERIOD 1000000000

#endif
