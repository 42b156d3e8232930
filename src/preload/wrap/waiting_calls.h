/* The calls that a tick could end early or leave short, in spite of SA_RESTART. The wall clock
 * sends one to a thread that waits. A CPU timer fires inside one call only, io_uring_enter.
 *
 * Callers: waits.c, which makes from this both the wrappers and the cases of syscall().
 * Context: a rule is evaluated in the wrapper, with the arguments as `a` to `f`.
 * Holding: nothing.
 *
 * A row is a name, the rule for when it may be cut, and the argument that is a signal set, or 0.
 * BOTH is a libc function and the system call of that name; the others are only one of those. */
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
    BOTH(nanosleep, true, 0)                                                                       \
    BOTH(clock_nanosleep, true, 0)                                                                 \
    FUNCTION(sleep, true, 0)                                                                       \
    FUNCTION(usleep, true, 0)                                                                      \
    FUNCTION(thrd_sleep, true, 0)                                                                  \
    OLD(pause, true, 0)                                                                            \
    FUNCTION(sigpause, true, 0)                                                                    \
    FUNCTION(__xpg_sigpause, true, 0)                                                              \
    FUNCTION(sigsuspend, true, a)                                                                  \
    NUMBER(rt_sigsuspend, true, a)                                                                 \
    FUNCTION(sigwait, true, a)                                                                     \
    FUNCTION(sigwaitinfo, true, a)                                                                 \
    FUNCTION(sigtimedwait, true, a)                                                                \
    NUMBER(rt_sigtimedwait, true, a)                                                               \
    OLD(poll, true, 0)                                                                             \
    FUNCTION(__poll_chk, true, 0)                                                                  \
    BOTH(ppoll, true, d)                                                                           \
    FUNCTION(__ppoll_chk, true, d)                                                                 \
    OLD(select, true, 0)                                                                           \
    FUNCTION(pselect, true, f)                                                                     \
    NUMBER(pselect6, true, 0)                                                                      \
    OLD(epoll_wait, true, 0)                                                                       \
    BOTH(epoll_pwait, true, e)                                                                     \
    BOTH(epoll_pwait2, true, e)                                                                    \
    NUMBER(futex, is_timed_futex_wait(b, d), 0)                                                    \
    FUNCTION(sem_timedwait, true, 0)                                                               \
    FUNCTION(sem_clockwait, true, 0)                                                               \
    BOTH(semop, true, 0)                                                                           \
    BOTH(semtimedop, true, 0)                                                                      \
    BOTH(msgrcv, true, 0)                                                                          \
    BOTH(msgsnd, true, 0)                                                                          \
    FUNCTION(aio_suspend, true, 0)                                                                 \
    FUNCTION(aio_suspend64, true, 0)                                                               \
    FUNCTION(gai_suspend, true, 0)                                                                 \
    NUMBER(io_getevents, true, 0)                                                                  \
    NUMBER(io_pgetevents, true, 0)                                                                 \
    BOTH(getrandom, (size_t)b > WHOLE_RANDOM_BYTES, 0)                                             \
    BOTH(ioctl, true, 0)                                                                           \
    FUNCTION(tcdrain, true, 0)                                                                     \
    FUNCTION(tcsendbreak, true, 0)                                                                 \
    BOTH(fallocate, true, 0)                                                                       \
    FUNCTION(fallocate64, true, 0)                                                                 \
    FUNCTION(posix_fallocate, true, 0)                                                             \
    FUNCTION(posix_fallocate64, true, 0)                                                           \
    BOTH(close, close_may_be_cut(a), 0)                                                            \
    BOTH(connect, sending_may_be_cut(a, SIZE_MAX, 0), 0)                                           \
    BOTH(accept, receiving_may_be_cut(a, 0), 0)                                                    \
    BOTH(accept4, receiving_may_be_cut(a, 0), 0)                                                   \
    FUNCTION(recv, receiving_may_be_cut(a, d), 0)                                                  \
    FUNCTION(__recv_chk, receiving_may_be_cut(a, e), 0)                                            \
    BOTH(recvfrom, receiving_may_be_cut(a, d), 0)                                                  \
    FUNCTION(__recvfrom_chk, receiving_may_be_cut(a, e), 0)                                        \
    BOTH(recvmsg, receiving_may_be_cut(a, c), 0)                                                   \
    BOTH(recvmmsg, receiving_may_be_cut(a, d | MSG_WAITALL), 0)                                    \
    FUNCTION(send, sending_may_be_cut(a, (size_t)c, d), 0)                                         \
    BOTH(sendto, sending_may_be_cut(a, (size_t)c, d), 0)                                           \
    BOTH(sendmsg, sending_may_be_cut(a, SIZE_MAX, c), 0)                                           \
    BOTH(sendmmsg, sending_may_be_cut(a, SIZE_MAX, d), 0)                                          \
    BOTH(read, reading_may_be_cut(a), 0)                                                           \
    FUNCTION(__read_chk, reading_may_be_cut(a), 0)                                                 \
    BOTH(readv, reading_may_be_cut(a), 0)                                                          \
    FUNCTION(pread, reading_may_be_cut(a), 0)                                                      \
    BOTH(pread64, reading_may_be_cut(a), 0)                                                        \
    FUNCTION(__pread_chk, reading_may_be_cut(a), 0)                                                \
    FUNCTION(__pread64_chk, reading_may_be_cut(a), 0)                                              \
    BOTH(preadv, reading_may_be_cut(a), 0)                                                         \
    FUNCTION(preadv64, reading_may_be_cut(a), 0)                                                   \
    BOTH(preadv2, reading_may_be_cut(a), 0)                                                        \
    FUNCTION(preadv64v2, reading_may_be_cut(a), 0)                                                 \
    BOTH(write, writing_may_be_cut(a, (size_t)c), 0)                                               \
    BOTH(writev, writing_may_be_cut(a, SIZE_MAX), 0)                                               \
    FUNCTION(pwrite, writing_may_be_cut(a, (size_t)c), 0)                                          \
    BOTH(pwrite64, writing_may_be_cut(a, (size_t)c), 0)                                            \
    BOTH(pwritev, writing_may_be_cut(a, SIZE_MAX), 0)                                              \
    FUNCTION(pwritev64, writing_may_be_cut(a, SIZE_MAX), 0)                                        \
    BOTH(pwritev2, writing_may_be_cut(a, SIZE_MAX), 0)                                             \
    FUNCTION(pwritev64v2, writing_may_be_cut(a, SIZE_MAX), 0)                                      \
    BOTH(sendfile, true, 0)                                                                        \
    FUNCTION(sendfile64, true, 0)                                                                  \
    BOTH(splice, true, 0)                                                                          \
    BOTH(vmsplice, true, 0)                                                                        \
    BOTH(tee, true, 0)                                                                             \
    BOTH(copy_file_range, true, 0)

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
