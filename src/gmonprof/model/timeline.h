/* The one axis of time that a run's processes share, and what lies on it. */
#ifndef GMONPROF_TIMELINE_H
#define GMONPROF_TIMELINE_H

#include "model/profile.h"

enum { LONGEST_TICK_NS = 10000000 }; /* of the kernel */

/* Once all is read: makes each run start at 0, and shows the whole of the longest. */
void timeline_align(struct profile *profile);

/* Whether every process that has time in the profile has one; and with nothing thinned out. */
bool timeline_is_there(const struct profile *profile);
bool timeline_is_whole(const struct profile *profile);

/* Fails, and says why, if there is none. `user` is the option or command that needs one. */
bool timeline_require(struct profile *profile, const char *user, GError **error);

static inline guint64 event_start(const struct event *event)
{
    return event->time - event->length;
}

static inline guint64 pass_start(const struct pass *pass)
{
    return pass->time - MIN(pass->length, pass->time);
}

static inline guint64 process_period(const struct process *process)
{
    return (guint64)NS_PER_SECOND / MAX(process->header.rate, 1);
}

static inline guint64 process_end(const struct process *process)
{
    return process->timeline.start + process->span.elapsed;
}

/* Whether all its weight goes with its end. */
bool event_is_instant(const struct process *process, const struct event *event);

/* The part of the event that lies after `from` and up to `to`. It may have no weight. */
struct event event_clip(const struct process *process, struct event event, guint64 from,
                        guint64 to);

/* Takes the weight off the other nodes, and drops their events. */
void timeline_keep_nodes(struct profile *profile, const bool *is_kept);

/* Pointers to the events of each thread, in the order of time: an array of arrays. Those of several
 * threads at once are left out. */
GPtrArray *timeline_split_by_thread(const struct timeline *timeline);

/* The passes that have a number, by that. */
GHashTable *timeline_number_passes(const struct timeline *timeline);

/* An outer pass has a lower number, so this ends even on damaged ones. */
static inline struct pass *timeline_outer_pass(GHashTable *by_number, const struct pass *pass)
{
    return pass->outer < pass->number
               ? g_hash_table_lookup(by_number, GUINT_TO_POINTER(pass->outer))
               : NULL;
}

#define TIMELINE_FOR_EACH_ENCLOSING(name, by_number, innermost)                                    \
    for (struct pass *name = g_hash_table_lookup(by_number, GUINT_TO_POINTER(innermost)); name;    \
         name = timeline_outer_pass(by_number, name))

#endif
