/* The parts of the shell command. Each gets the words after its verb, prints what it has to say,
 * and returns 0 or a negative errno. */
#ifndef GMON_COMMAND_H
#define GMON_COMMAND_H

#include "print.h"
#include "system.h"
#include "words.h"

enum { GMON_ENOENT = 2 };

int gmon_command_start(int count, char **words);
int gmon_command_status(int count, char **words);
int gmon_command_list(int count, char **words);
int gmon_command_dump(int count, char **words);

/* Prints the first name that no trace has, and returns -GMON_ENOENT. */
int gmon_command_check_names(int count, char **names);

#endif
