/* The program that every port runs. A board's main calls workload_run. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <gmonport.h>

/* With its newline. */
void board_print(const char *line);

/* Sets up, runs for about 2,000 samples, stops to `path`, and prints "workload ok" if every result
 * was right. `settings` need no buffer. Returns 0 if so. */
int workload_run(struct gmon_settings *settings, const char *path);

/* The measured part alone, for a port with an interface of its own. True if the results were right.
 */
bool workload_frames(void);

#endif
