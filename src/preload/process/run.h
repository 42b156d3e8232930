/* Which run this process belongs to, and what it is called.
 *
 * Callers: lifecycle/ sets it up; recording/ and the folders after it read it.
 * Context: run_join, run_advertise and run_arguments at start-up, the rest anywhere. `run` changes
 *   only while the process has one thread, or in run_leave.
 * Holding: nothing. */
#ifndef PRELOAD_RUN_H
#define PRELOAD_RUN_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct run {
    uint64_t id;
    uint32_t pid;
    uint32_t first_pid; /* of the run, or 0 */
    uint32_t image_id;  /* tells apart images and machines that share a pid */
    uint32_t rank;      /* plus one; 0 outside MPI */
    bool is_first;
    bool was_inherited;
    uint64_t start_time;
    char host[HOST_NAME_MAX + 1];
    char command[512];
    char start_directory[PATH_MAX];
};

extern struct run run;
extern void *__libc_stack_end;

/* Joins the run that the environment names, or begins one. */
void run_join(void);

/* Puts the run in the environment, for the programs that this one starts. */
void run_advertise(void);

/* What that puts there. */
enum { RUN_VARIABLE_SIZE = PATH_MAX + 64 };
extern char run_variable[RUN_VARIABLE_SIZE];
void run_write_variable(void);

bool run_descends_from(uint32_t ancestor);

/* Leaves the run that this process began for another, and takes its children along. */
void run_move_to(uint64_t id, uint32_t first_pid);

/* Tells the programs that get that environment to stand down. Neither makes a system call. */
void run_close(char *const *environment);
bool run_is_closed(void);

/* The program's, ending in a null. Empty if they cannot be found. */
char *const *run_arguments(void);

/* Whether the run seems to start many processes, going by how many ids have been given out. */
bool run_is_one_of_many(void);

void run_identify_image(void);
void run_enter_child(void);

/* From now on, run_is_this_process is true without asking the kernel. */
void run_leave(void);

/* False in a child of vfork or of a raw clone, which must leave our state alone. */
bool run_is_this_process(void);

#endif
