/* Built with -finstrument-functions. */

/* Ten times: 3 ms in slow, then 1 ms in quick, which is inlined. */
void timed_rounds(void);

/* 1 ms at each of four depths, after the deeper call has returned. */
void timed_recursion(int depth);
