/* Where code and data go. A tick finds the caches cold, so a sample's cost is mostly the number of
 * lines and pages that it touches.
 *
 * Callers: the files that a sample passes through.
 * Context: any.
 * Holding: nothing. */
#ifndef PRELOAD_PLACEMENT_H
#define PRELOAD_PLACEMENT_H

/* These functions lie together, each with all that it calls inlined, but for the next two kinds. */
#define EVERY_SAMPLE __attribute__((hot, flatten, noinline))
#define SOME_SAMPLES __attribute__((noinline))
#define SELDOM __attribute__((cold, noinline))

/* A small variable that every sample reads. They share a page. */
#define SAMPLE_DATA __attribute__((section(".data.sample")))

#endif
