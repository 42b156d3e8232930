/* The calls that a tick could end early or leave short, in spite of SA_RESTART. The wall clock
 * sends one to a thread that waits. A CPU timer fires inside one call only, io_uring_enter.
 *
 * Callers: waits.c, which makes from this both the wrappers and the cases of syscall().
 * Context: a rule is evaluated in the wrapper, with the arguments as `a` to `f`.
 * Holding: nothing.
 *
 * A row is a name, the rule for when it may be cut, the argument that is a signal set or else 0,
 * and what it waits for. BOTH is a libc function and the system call of that name; the others are
 * only one of those. */
#ifndef PRELOAD_WAITING_CALLS_H
#define PRELOAD_WAITING_CALLS_H

/* Newer machines have no system call for these. */
#ifdef SYS_poll
#define BOTH_IF_OLD(BOTH, FUNCTION) BOTH
#else
#define BOTH_IF_OLD(BOTH, FUNCTION) FUNCTION
#endif

#define WAITING_CALLS(BOTH, FUNCTION, NUMBER)                                                      \
    WAITING_ROWS(BOTH, FUNCTION, NUMBER, BOTH_IF_OLD(BOTH, FUNCTION))

/* clang-format off */
#define WAITING_ROWS(BOTH, FUNCTION, NUMBER, OLD)                                                  \
    BOTH(nanosleep, true, 0, WAIT_FOR(SLEEP))                                                      \
    BOTH(clock_nanosleep, true, 0, WAIT_FOR(SLEEP))                                                \
    FUNCTION(sleep, true, 0, WAIT_FOR(SLEEP))                                                      \
    FUNCTION(usleep, true, 0, WAIT_FOR(SLEEP))                                                     \
    FUNCTION(thrd_sleep, true, 0, WAIT_FOR(SLEEP))                                                 \
    OLD(pause, true, 0, WAIT_FOR(SIGNAL))                                                          \
    FUNCTION(sigpause, true, 0, WAIT_FOR(SIGNAL))                                                  \
    FUNCTION(__xpg_sigpause, true, 0, WAIT_FOR(SIGNAL))                                            \
    FUNCTION(sigsuspend, true, a, WAIT_FOR(SIGNAL))                                                \
    NUMBER(rt_sigsuspend, true, a, WAIT_FOR(SIGNAL))                                               \
    FUNCTION(sigwait, true, a, WAIT_FOR(SIGNAL))                                                   \
    FUNCTION(sigwaitinfo, true, a, WAIT_FOR(SIGNAL))                                               \
    FUNCTION(sigtimedwait, true, a, WAIT_FOR(SIGNAL))                                              \
    NUMBER(rt_sigtimedwait, true, a, WAIT_FOR(SIGNAL))                                             \
    OLD(poll, true, 0, wait_in_poll(a, b))                                                         \
    FUNCTION(__poll_chk, true, 0, wait_in_poll(a, b))                                              \
    BOTH(ppoll, true, d, wait_in_poll(a, b))                                                       \
    FUNCTION(__ppoll_chk, true, d, wait_in_poll(a, b))                                             \
    OLD(select, true, 0, wait_in_select(a, b, c))                                                  \
    FUNCTION(pselect, true, f, wait_in_select(a, b, c))                                            \
    NUMBER(pselect6, true, 0, wait_in_select(a, b, c))                                             \
    OLD(epoll_wait, true, 0, WAIT_FOR(FILE_OR_SOCKET))                                             \
    BOTH(epoll_pwait, true, e, WAIT_FOR(FILE_OR_SOCKET))                                           \
    BOTH(epoll_pwait2, true, e, WAIT_FOR(FILE_OR_SOCKET))                                          \
    NUMBER(futex, is_timed_futex_wait(b, d), 0, wait_on_futex(a, b, c))                            \
    FUNCTION(sem_timedwait, true, 0, WAIT_FOR(CONDITION))                                          \
    FUNCTION(sem_clockwait, true, 0, WAIT_FOR(CONDITION))                                          \
    BOTH(semop, true, 0, WAIT_FOR(CONDITION))                                                      \
    BOTH(semtimedop, true, 0, WAIT_FOR(CONDITION))                                                 \
    BOTH(msgrcv, true, 0, WAIT_FOR(CONDITION))                                                     \
    BOTH(msgsnd, true, 0, WAIT_FOR(CONDITION))                                                     \
    FUNCTION(aio_suspend, true, 0, WAIT_FOR(FILE))                                                 \
    FUNCTION(aio_suspend64, true, 0, WAIT_FOR(FILE))                                               \
    FUNCTION(gai_suspend, true, 0, WAIT_FOR(SOCKET))                                               \
    NUMBER(io_getevents, true, 0, WAIT_FOR(FILE))                                                  \
    NUMBER(io_pgetevents, true, 0, WAIT_FOR(FILE))                                                 \
    BOTH(getrandom, (size_t)b > WHOLE_RANDOM_BYTES, 0, WAIT_FOR(OTHER))                            \
    BOTH(ioctl, true, 0, wait_on_descriptor(a))                                                    \
    FUNCTION(tcdrain, true, 0, WAIT_FOR(FILE))                                                     \
    FUNCTION(tcsendbreak, true, 0, WAIT_FOR(FILE))                                                 \
    BOTH(fallocate, true, 0, WAIT_FOR(FILE))                                                       \
    FUNCTION(fallocate64, true, 0, WAIT_FOR(FILE))                                                 \
    FUNCTION(posix_fallocate, true, 0, WAIT_FOR(FILE))                                             \
    FUNCTION(posix_fallocate64, true, 0, WAIT_FOR(FILE))                                           \
    BOTH(close, close_may_be_cut(a), 0, WAIT_FOR(SOCKET))                                          \
    BOTH(connect, sending_may_be_cut(a, SIZE_MAX, 0), 0, WAIT_FOR(SOCKET))                         \
    BOTH(accept, receiving_may_be_cut(a, 0), 0, WAIT_FOR(SOCKET))                                  \
    BOTH(accept4, receiving_may_be_cut(a, 0), 0, WAIT_FOR(SOCKET))                                 \
    FUNCTION(recv, receiving_may_be_cut(a, d), 0, WAIT_FOR(SOCKET))                                \
    FUNCTION(__recv_chk, receiving_may_be_cut(a, e), 0, WAIT_FOR(SOCKET))                          \
    BOTH(recvfrom, receiving_may_be_cut(a, d), 0, WAIT_FOR(SOCKET))                                \
    FUNCTION(__recvfrom_chk, receiving_may_be_cut(a, e), 0, WAIT_FOR(SOCKET))                      \
    BOTH(recvmsg, receiving_may_be_cut(a, c), 0, WAIT_FOR(SOCKET))                                 \
    BOTH(recvmmsg, receiving_may_be_cut(a, d | MSG_WAITALL), 0, WAIT_FOR(SOCKET))                  \
    FUNCTION(send, sending_may_be_cut(a, (size_t)c, d), 0, WAIT_FOR(SOCKET))                       \
    BOTH(sendto, sending_may_be_cut(a, (size_t)c, d), 0, WAIT_FOR(SOCKET))                         \
    BOTH(sendmsg, sending_may_be_cut(a, SIZE_MAX, c), 0, WAIT_FOR(SOCKET))                         \
    BOTH(sendmmsg, sending_may_be_cut(a, SIZE_MAX, d), 0, WAIT_FOR(SOCKET))                        \
    BOTH(read, reading_may_be_cut(a), 0, wait_on_descriptor(a))                                    \
    FUNCTION(__read_chk, reading_may_be_cut(a), 0, wait_on_descriptor(a))                          \
    BOTH(readv, reading_may_be_cut(a), 0, wait_on_descriptor(a))                                   \
    FUNCTION(pread, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                                      \
    BOTH(pread64, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                                        \
    FUNCTION(__pread_chk, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                                \
    FUNCTION(__pread64_chk, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                              \
    BOTH(preadv, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                                         \
    FUNCTION(preadv64, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                                   \
    BOTH(preadv2, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                                        \
    FUNCTION(preadv64v2, reading_may_be_cut(a), 0, WAIT_FOR(FILE))                                 \
    BOTH(write, writing_may_be_cut(a, (size_t)c), 0, wait_on_descriptor(a))                        \
    BOTH(writev, writing_may_be_cut(a, SIZE_MAX), 0, wait_on_descriptor(a))                        \
    FUNCTION(pwrite, writing_may_be_cut(a, (size_t)c), 0, WAIT_FOR(FILE))                          \
    BOTH(pwrite64, writing_may_be_cut(a, (size_t)c), 0, WAIT_FOR(FILE))                            \
    BOTH(pwritev, writing_may_be_cut(a, SIZE_MAX), 0, WAIT_FOR(FILE))                              \
    FUNCTION(pwritev64, writing_may_be_cut(a, SIZE_MAX), 0, WAIT_FOR(FILE))                        \
    BOTH(pwritev2, writing_may_be_cut(a, SIZE_MAX), 0, WAIT_FOR(FILE))                             \
    FUNCTION(pwritev64v2, writing_may_be_cut(a, SIZE_MAX), 0, WAIT_FOR(FILE))                      \
    BOTH(sendfile, true, 0, WAIT_FOR(FILE_OR_SOCKET))                                              \
    FUNCTION(sendfile64, true, 0, WAIT_FOR(FILE_OR_SOCKET))                                        \
    BOTH(splice, true, 0, WAIT_FOR(FILE_OR_SOCKET))                                                \
    BOTH(vmsplice, true, 0, WAIT_FOR(FILE_OR_SOCKET))                                              \
    BOTH(tee, true, 0, WAIT_FOR(FILE_OR_SOCKET))                                                   \
    BOTH(copy_file_range, true, 0, WAIT_FOR(FILE))

/* These hold on every clock. liburing makes its system calls in assembly, so its own functions are
 * the place to see them. */
#define RING_WAITS(BOTH, FUNCTION)                                                                 \
    BOTH(io_uring_enter, (unsigned)c)                                                              \
    FUNCTION(io_uring_enter2, (unsigned)c)                                                         \
    FUNCTION(__io_uring_get_cqe, (unsigned)d)                                                      \
    FUNCTION(io_uring_wait_cqes, (unsigned)c)                                                      \
    FUNCTION(io_uring_wait_cqes_min_timeout, (unsigned)c)                                          \
    FUNCTION(io_uring_wait_cqe_timeout, true)                                                      \
    FUNCTION(io_uring_submit_and_wait, (unsigned)b)                                                \
    FUNCTION(io_uring_submit_and_wait_timeout, (unsigned)c)                                        \
    FUNCTION(io_uring_submit_and_wait_min_timeout, (unsigned)c)                                    \
    FUNCTION(io_uring_submit_and_wait_reg, (unsigned)c)
/* clang-format on */

#endif
