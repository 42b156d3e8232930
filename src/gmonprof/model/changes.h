/* Compares two profiles, function by function. Where a command was repeated, all amounts are those
 * of its mean run. */
#ifndef GMONPROF_CHANGES_H
#define GMONPROF_CHANGES_H

#include "model/spread.h"
#include "model/summary.h"

struct change {
    const char *name;
    const char *module;
    guint64 self[2];
    guint64 total[2];
    double *self_by_run[2]; /* null if it has none on that side */
    double growth;          /* of its own weight */
    double sampling_noise;  /* the most that sampling error explains */
    double noise;           /* or the spread between runs, if that explains more */
    bool is_unmatched;      /* it stands for code that has no name on one side */
};

struct changes {
    struct summary summaries[2];
    struct spread spread;
    struct change whole;
    GPtrArray *functions; /* of struct change, largest first */
    guint64 nameless[2];  /* in code whose growth cannot be laid to a function */
};

/* Functions match by name alone, since programs and libraries get renamed between builds. */
struct changes *changes_between(const struct profile *old, const struct profile *new);
void changes_free(struct changes *changes);
typedef struct changes Changes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

bool changes_have_one_unit(const struct profile *old, const struct profile *new, GError **error);

/* The name that a function goes by when compared with `other`. Addresses move between builds, so
 * the code of a rebuilt module that either side cannot name is compared as a whole. */
const char *changes_match_name(const struct function *function, const struct profile *other);

/* As a percentage of the old total. */
double changes_percent(const struct changes *changes, double amount);

/* How many runs the amounts rest on, in a sentence. Null if none was repeated. To g_free. */
char *changes_describe_runs(const struct changes *changes);

/* The whole comes after the functions. Null past that. */
static inline const struct change *changes_at(const struct changes *changes, guint index)
{
    return index < changes->functions->len    ? g_ptr_array_index(changes->functions, index)
           : index == changes->functions->len ? &changes->whole
                                              : NULL;
}

static inline bool changes_have_repeats(const struct changes *changes)
{
    return runs_have_repeats(&changes->spread.runs[OLD]) ||
           runs_have_repeats(&changes->spread.runs[NEW]);
}

static inline bool change_is_real(const struct change *change)
{
    return ABS(change->growth) > change->noise;
}

#endif
