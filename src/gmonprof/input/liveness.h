/* Whether a process is still writing a recording. */
#ifndef GMONPROF_LIVENESS_H
#define GMONPROF_LIVENESS_H

enum liveness {
    HAS_ENDED,
    SEEMS_ENDED, /* locks are refused, and its process may be on another machine */
    IS_LIVE,
};

enum liveness liveness_of(int descriptor);

#endif
