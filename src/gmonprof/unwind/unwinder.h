/* Turns the slice of a stack that a port has kept into its callers. */
#ifndef GMONPROF_UNWINDER_H
#define GMONPROF_UNWINDER_H

#include "cells.h"
#include "unwind/rule.h"

enum { SLICE_WORDS = GMON_STACK_REACH / 4 };

struct stack_slice {
    guint32 pc;
    guint32 link;
    guint32 sp; /* 0 if only the two above are known */
    guint32 frame_pointers[FRAME_POINTERS];
    guint32 limit;
    bool reaches_end;
    guint32 words[SLICE_WORDS]; /* by their addresses, wrapped round; 0 for one that was not kept */
};

enum unwinding {
    UNWOUND_WHOLE,
    UNWOUND_CUT,
    UNWOUND_NOTHING, /* not even the first caller */
};

/* Appends the call sites, innermost first, as guint32. Those in an overlay are load addresses. */
enum unwinding unwind_slice(struct binary *binary, const struct stack_slice *slice,
                            GArray *callers);

/* A port's landmark for the time in some interrupt, which nothing calls. */
bool unwind_names_an_interrupt(const char *symbol);

const struct processor *unwind_find_processor(const struct binary *binary);

#endif
