/* Takes a sample. This runs in the timer's interrupt. */
#include "profiler.h"

/* 0 stands for all the threads that came too late for a slot. */
__attribute__((noinline)) uint32_t gmon_number_thread(void)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t id = profiler->settings.thread_id();
    uint32_t index = 0;

    while (index < profiler->threads_used && profiler->threads[index].id != id)
        index++;
    if (index == profiler->thread_slots)
        return 0;

    struct gmon_thread *thread = &profiler->threads[index];
    profiler->threads_used += index == profiler->threads_used;
    thread->id = id;
    const char *name = profiler->settings.thread_name ? profiler->settings.thread_name() : NULL;
    gmon_thread_rename(thread, name ? name : "thread");
    return index + 1;
}

void gmon_sample(uint32_t pc, uint32_t link)
{
    struct gmon_profiler *profiler = &gmon_profiler;
    enum gmon_sample_fate fate = GMON_SAMPLE_DROPPED;

    if (profiler->mode != GMON_RUNNING)
        return;
    if (pc) {
        uint32_t thread = profiler->thread_slots ? gmon_number_thread() : 0;
        uint32_t home = gmon_hit_home(link, pc, profiler->sample_slots - GMON_SAMPLE_WINDOW + 1);
        fate = gmon_hits_sample(gmon_port_fetch(home, GMON_SAMPLE_WINDOW), link, pc, thread,
                                profiler->random);
        gmon_port_store(home, GMON_SAMPLE_WINDOW);
    }
    if (fate == GMON_SAMPLE_ADDED) {
        profiler->samples_used++;
    } else if (fate == GMON_SAMPLE_POOLED) {
        profiler->header->estimated_weight += profiler->period_ns;
        gmon_port_store_head();
    } else if (fate == GMON_SAMPLE_DROPPED) {
        profiler->header->dropped_weight += profiler->period_ns;
        profiler->header->dropped_samples++;
        gmon_port_store_head();
    }
}
