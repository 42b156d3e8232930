#include "names.h"

#include "conventions.h"
#include "format.h"
#include "message.h"
#include "run.h"
#include "settings.h"
#include "sys.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>

#include "signal_safe.h"

struct names names;

/* Not on the stack, which may be tiny. Only the thread that opens the recording comes here. */
static char plain[PATH_MAX];
static char other[PATH_MAX];

static bool resolve(char path[PATH_MAX], const char *base, const char *name)
{
    bool is_absolute = name[0] == '/';

    return text_join(path, PATH_MAX,
                     TEXTS(is_absolute ? "" : base, is_absolute || !name[0] ? "" : "/", name));
}

static bool suffixed(char path[PATH_MAX], const char *name, uint32_t pid, uint32_t image_id)
{
    return text_join(
        path, PATH_MAX,
        TEXTS(names.directory, "/", name, ".", run.host, ".", DECIMAL(pid), ".", HEX(image_id)));
}

long names_choose_unique(void)
{
    bool fits = resolve(names.directory, run.start_directory, settings.directory) &&
                suffixed(names.recording, GMON_RECORDING_NAME, run.pid, run.image_id);

    if (settings.out_prefix[0])
        fits = fits && resolve(other, names.directory, settings.out_prefix) &&
               TEXT_JOIN(names.output, other, ".", DECIMAL(run.pid));
    else
        fits = fits && suffixed(names.output, GMON_OUTPUT_NAME, run.pid, run.image_id);
    return fits ? 0 : -ENAMETOOLONG;
}

void names_assume_plain(void)
{
    resolve(names.recording, names.directory, GMON_RECORDING_NAME);
    if (!settings.out_prefix[0])
        resolve(names.output, names.directory, GMON_OUTPUT_NAME);
}

/* An earlier image of this run keeps its file under a suffix; an earlier run's is replaced. */
static void vacate(const char *name, const struct gmon_header *owner)
{
    resolve(plain, names.directory, name);
    if (owner->run_id == run.id && owner->has_samples &&
        suffixed(other, name, owner->pid, owner->image_id))
        SYS(renameat, AT_FDCWD, plain, AT_FDCWD, other);
    else
        SYS(unlinkat, AT_FDCWD, plain, 0);
}

static long move_to_plain(void)
{
    resolve(plain, names.directory, GMON_RECORDING_NAME);
    long error = SYS(renameat2, AT_FDCWD, names.recording, AT_FDCWD, plain, RENAME_NOREPLACE);
    if (error != -EINVAL && error != -ENOSYS)
        return error;
    return SYS(renameat, AT_FDCWD, names.recording, AT_FDCWD, plain);
}

/* A live recording is locked for as long as it is mapped. */
static long replace_plain(struct gmon_header *owner)
{
    resolve(plain, names.directory, GMON_RECORDING_NAME);
    long file = SYS(openat, AT_FDCWD, plain, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return move_to_plain();

    long error = SYS(flock, file, LOCK_EX | LOCK_NB);
    SYS(read, file, owner, sizeof *owner);
    /* Just after an exec, a new child of the earlier image may still have its mapping. */
    if (error != -EWOULDBLOCK || (owner->run_id == run.id && owner->pid == run.pid)) {
        vacate(GMON_RECORDING_NAME, owner);
        error = move_to_plain();
    }
    SYS(close, file);
    return error;
}

void names_take_plain(void)
{
    struct gmon_header owner = {0};
    long error = replace_plain(&owner);

    if (!error) {
        /* An old gmon.out would pass for this run's, should this run be killed. */
        if (!settings.out_prefix[0])
            vacate(GMON_OUTPUT_NAME, &owner);
        names_assume_plain();
    } else if (error == -EWOULDBLOCK && owner.pid == SYS(getppid, 0)) {
        /* Our parent passed on the preload without the run, as Go programs do. */
        run.id = owner.run_id;
        run.is_first = false;
    } else {
        COMPLAIN(PROBLEM_SHARED_DIRECTORY, plain, ": ",
                 error == -EWOULDBLOCK || error == -EEXIST ? "another run is using it"
                                                           : text_error(error),
                 "; this run writes ", names.output);
    }
}
