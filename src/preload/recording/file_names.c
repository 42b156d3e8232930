#include "recording/file_names.h"

#include "conventions.h"
#include "os/system_calls.h"
#include "os/text.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>

#include "os/signal_safe.h"

/* Not on the stack, which may be tiny. */
static char plain[PATH_MAX];
static char other[PATH_MAX];

bool file_names_resolve(char path[PATH_MAX], const char *base, const char *name)
{
    bool is_absolute = name[0] == '/';

    return text_join(path, PATH_MAX,
                     TEXTS(is_absolute ? "" : base, is_absolute || !name[0] ? "" : "/", name));
}

static bool suffixed(const struct file_names *names, char path[PATH_MAX], const char *name,
                     uint32_t pid, uint32_t image_id)
{
    return text_join(path, PATH_MAX,
                     TEXTS(names->directory, "/", name, ".", names->host, ".", DECIMAL(pid), ".",
                           HEX(image_id)));
}

long file_names_choose(struct file_names *names, const struct file_wishes *wishes, uint32_t pid,
                       uint32_t image_id)
{
    TEXT_JOIN(names->host, wishes->host);
    for (char *c = names->host; *c; c++)
        if (*c == '/' || *c <= ' ')
            *c = '_';
    names->has_prefix = wishes->out_prefix[0];

    bool fits = file_names_resolve(names->directory, wishes->start_directory, wishes->directory) &&
                suffixed(names, names->recording, GMON_RECORDING_NAME, pid, image_id);
    if (names->has_prefix)
        fits = fits && file_names_resolve(other, names->directory, wishes->out_prefix) &&
               TEXT_JOIN(names->output, other, ".", DECIMAL(pid));
    else
        fits = fits && suffixed(names, names->output, GMON_OUTPUT_NAME, pid, image_id);
    return fits ? 0 : -ENAMETOOLONG;
}

void file_names_assume_plain(struct file_names *names)
{
    file_names_resolve(names->recording, names->directory, GMON_RECORDING_NAME);
    if (!names->has_prefix)
        file_names_resolve(names->output, names->directory, GMON_OUTPUT_NAME);
}

/* An earlier image of this run keeps its file under a suffix; an earlier run's is replaced. */
static void vacate(const struct file_names *names, const char *name, const struct gmon_header *ours,
                   const struct gmon_header *owner)
{
    file_names_resolve(plain, names->directory, name);
    if (owner->run_id == ours->run_id && owner->has_samples &&
        suffixed(names, other, name, owner->pid, owner->image_id))
        SYS(renameat, AT_FDCWD, plain, AT_FDCWD, other);
    else
        SYS(unlinkat, AT_FDCWD, plain, 0);
}

static long move_to_plain(const struct file_names *names)
{
    long error = SYS(renameat2, AT_FDCWD, names->recording, AT_FDCWD, plain, RENAME_NOREPLACE);

    if (error != -EINVAL && error != -ENOSYS)
        return error;
    return SYS(renameat, AT_FDCWD, names->recording, AT_FDCWD, plain);
}

/* A live recording is locked for as long as it is mapped. Where locks are refused, it has to go by
 * whether its process exists. */
static bool is_live(long lock_error, const struct gmon_header *owner)
{
    if (lock_error == -EWOULDBLOCK || !(lock_error || owner->has_no_lock))
        return lock_error;
    return owner->pid && !owner->finished && owner->pid != SYS(getpid, 0) &&
           SYS(tgkill, owner->pid, owner->pid, 0) != -ESRCH;
}

static long replace_plain(const struct file_names *names, const struct gmon_header *ours,
                          struct gmon_header *owner)
{
    file_names_resolve(plain, names->directory, GMON_RECORDING_NAME);
    long file = SYS(openat, AT_FDCWD, plain, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return move_to_plain(names);

    long error = SYS(flock, file, LOCK_EX | LOCK_NB);
    SYS(read, file, owner, sizeof *owner);
    error = is_live(error, owner) ? -EWOULDBLOCK : 0;
    /* Just after an exec, a new child of the earlier image may still have its mapping. */
    if (!error || (owner->run_id == ours->run_id && owner->pid == ours->pid)) {
        vacate(names, GMON_RECORDING_NAME, ours, owner);
        error = move_to_plain(names);
    }
    SYS(close, file);
    return error;
}

long file_names_take_plain(struct file_names *names, const struct gmon_header *ours,
                           struct gmon_header *owner)
{
    *owner = (struct gmon_header){0};
    long error = replace_plain(names, ours, owner);

    if (error)
        return error;
    /* An old gmon.out would pass for this run's, should this run be killed. */
    if (!names->has_prefix)
        vacate(names, GMON_OUTPUT_NAME, ours, owner);
    file_names_assume_plain(names);
    return 0;
}

const char *const *file_names_explain(const struct file_names *names, long error)
{
    static const char *parts[] = {plain, ": ", NULL, "; this run writes ", NULL, NULL};

    parts[2] =
        error == -EWOULDBLOCK || error == -EEXIST ? "another run is using it" : text_error(error);
    parts[4] = names->output;
    return parts;
}
