/* One reading of a profile, for view and top. */
#ifndef GMONPROF_READING_H
#define GMONPROF_READING_H

#include "input/load.h"
#include "report/reports.h"

/* What is asked for. */
struct request {
    char **paths;
    struct load_options load;
    guint64 window; /* of what is recent; 0 where that is never shown */
    bool shows_whole_run;
};

struct reading {
    struct profile *profile;
    struct report report; /* of what is left of the profile */
    GPtrArray *totals;
    struct summary overall; /* these three are from before it was narrowed to what is recent */
    guint64 *overall_self;  /* by function */
    char **sentences;
    bool is_recent;
};

/* With `memory`, from recent_memory_new, it is narrowed. Leaves `reading` as it is on failure. */
bool reading_take(struct reading *reading, const struct request *request, GHashTable *memory,
                  GError **error);
void reading_clear(struct reading *reading);

/* What top is showing. To g_free. */
char *reading_describe(const struct reading *reading, const struct request *request);

#endif
