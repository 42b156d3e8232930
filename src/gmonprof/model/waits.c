#include "model/waits.h"

#include "model/origin.h"

#include <string.h>

enum { MOST_TELLING_FRAMES = 6 };

/* The first that is in the name of one of the innermost functions tells. */
static const struct {
    const char *part;
    enum gmon_wait_kind kind;
} clues[] = {
    {"mutex", GMON_WAIT_LOCK},     {"Mutex", GMON_WAIT_LOCK},        {"rwlock", GMON_WAIT_LOCK},
    {"RwLock", GMON_WAIT_LOCK},    {"lll_lock", GMON_WAIT_LOCK},     {"mtx_", GMON_WAIT_LOCK},
    {"cond", GMON_WAIT_CONDITION}, {"Condvar", GMON_WAIT_CONDITION}, {"cnd_", GMON_WAIT_CONDITION},
    {"sem_", GMON_WAIT_CONDITION}, {"barrier", GMON_WAIT_CONDITION}, {"join", GMON_WAIT_THREAD},
    {"sleep", GMON_WAIT_SLEEP},
};

/* These cannot be interrupted, so the kernel's state does not show the call. */
static const char *const file_calls[] = {"read",     "write",     "sync",     "open",
                                         "close",    "stat",      "unlink",   "rename",
                                         "truncate", "fallocate", "getdents", "sendfile"};

const char *waits_kind_name(enum gmon_wait_kind kind)
{
    static const char *const names[GMON_WAIT_KINDS] = {
        [GMON_WAIT_NONE] = "nothing",
        [GMON_WAIT_LOCK] = "lock",
        [GMON_WAIT_CONDITION] = "condition",
        [GMON_WAIT_SLEEP] = "sleep",
        [GMON_WAIT_FILE] = "file",
        [GMON_WAIT_SOCKET] = "socket",
        [GMON_WAIT_FILE_OR_SOCKET] = "file or socket",
        [GMON_WAIT_CHILD] = "child",
        [GMON_WAIT_THREAD] = "thread",
        [GMON_WAIT_SIGNAL] = "signal",
        [GMON_WAIT_PROCESSOR] = "processor",
        [GMON_WAIT_FUTEX] = "lock or condition",
        [GMON_WAIT_OTHER] = "unknown",
    };

    return names[kind];
}

char *waits_name(const struct wait *wait)
{
    return g_strjoin(" ", waits_kind_name(wait->kind), wait->lock_name, NULL);
}

const char *waits_explain_absence(const struct process *process)
{
    return process->header.clock == GMON_CLOCK_WALL
               ? "an older version made it, and did not tell running from waiting"
               : "it holds no waiting; record with --clock wall";
}

static enum gmon_wait_kind kind_by_name(const char *name, bool may_be_file)
{
    for (gsize i = 0; i < G_N_ELEMENTS(clues); i++)
        if (strstr(name, clues[i].part))
            return clues[i].kind;
    for (gsize i = 0; may_be_file && i < G_N_ELEMENTS(file_calls); i++)
        if (strstr(name, file_calls[i]) && !strstr(name, "thread"))
            return GMON_WAIT_FILE;
    return GMON_WAIT_NONE;
}

/* glibc waits on its third or fourth word. */
guint64 waits_rwlock_around(guint64 address)
{
    return (address & ~(guint64)7) - 8;
}

/* Only a lock keeps its address. */
static struct wait with_kind(struct wait wait, enum gmon_wait_kind kind, const char *function)
{
    if (kind != GMON_WAIT_LOCK)
        return (struct wait){.kind = kind};
    if (wait.address && strstr(function, "pthread_rwlock"))
        wait.address = waits_rwlock_around(wait.address);
    wait.kind = kind;
    return wait;
}

/* A program's own names, such as `second`, say nothing. */
static const struct wait *refine(struct profile *profile, guint32 index)
{
    struct wait wait = *profile_node(profile, index)->wait;

    for (guint depth = 0; index != NO_NODE && depth < MOST_TELLING_FRAMES; depth++) {
        const struct site *site = profile_site_at(profile, profile_node(profile, index)->site);
        for (guint i = site->location_count; i-- > 0;) {
            const struct function *function = site->locations[i]->function;
            enum gmon_wait_kind kind =
                origin_is_runtime(function)
                    ? kind_by_name(function->bare_name, wait.kind == GMON_WAIT_OTHER)
                    : GMON_WAIT_NONE;
            if (kind)
                return profile_wait(profile, with_kind(wait, kind, function->bare_name));
        }
        index = profile_node(profile, index)->parent;
    }
    return profile_wait(profile, wait);
}

void waits_refine(struct profile *profile)
{
    for (guint32 i = 0; i < profile->nodes->len; i++) {
        const struct wait *wait = profile_node(profile, i)->wait;
        if (wait && (wait->kind == GMON_WAIT_FUTEX || wait->kind == GMON_WAIT_OTHER))
            profile_node(profile, i)->wait = refine(profile, i);
    }
}

const struct location *waits_find_waiter(const struct profile *profile, guint32 node)
{
    enum { DEEPEST = 64 };
    guint32 index = node;

    for (guint depth = 0; index != NO_NODE && depth < DEEPEST; depth++) {
        const struct site *site = profile_site_at(profile, profile_node(profile, index)->site);
        for (guint i = site->location_count; i-- > 0;)
            if (!origin_is_runtime(site->locations[i]->function))
                return site->locations[i];
        index = profile_node(profile, index)->parent;
    }
    return site_innermost(profile_site_at(profile, profile_node(profile, node)->site));
}
