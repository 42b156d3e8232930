/* For a port whose tables are in the buffer. One that keeps them out of the processor's reach
 * supplies the same four functions. */
#ifndef GMON_NEAR_SLOTS_H
#define GMON_NEAR_SLOTS_H

/* The bytes that there are for slots outside the buffer. */
GMON_ALWAYS_INLINE uint32_t gmon_port_far_size(void)
{
    return 0;
}

/* Up to GMON_SAMPLE_WINDOW slots, until the next fetch. Interrupts are masked, or the profiler is
 * not running. */
GMON_ALWAYS_INLINE struct gmon_hit *gmon_port_fetch(uint32_t first, uint32_t count)
{
    (void)count;
    return gmon_profiler.slots + first;
}

/* The slots that were last fetched have changed. */
GMON_ALWAYS_INLINE void gmon_port_store(uint32_t first, uint32_t count)
{
    (void)first;
    (void)count;
}

/* The first gmon_profiler.head_size bytes of the recording have changed. */
GMON_ALWAYS_INLINE void gmon_port_store_head(void)
{
}

#endif
