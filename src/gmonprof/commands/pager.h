/* Shows output that is longer than the terminal through the user's pager. */
#ifndef GMONPROF_PAGER_H
#define GMONPROF_PAGER_H

/* From here on, holds back what is printed on stdout, if someone is at a terminal to read it. */
void pager_begin(void);

/* Shows what was held back, if anything, and flushes stdout. */
void pager_end(void);

#endif
