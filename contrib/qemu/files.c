#include "files.h"

#include "conventions.h"
#include "merge.h"
#include "recording.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

static char *unique_suffix;
static const char *current_suffix; /* that one, or none */

void files_choose_names(guint32 image_id)
{
    current_suffix = unique_suffix = g_strdelimit(
        g_strdup_printf(".%s.%d.%x", g_get_host_name(), getpid(), image_id), "/ ", '_');
}

static char *path_of(const char *name, const char *suffix)
{
    return g_strconcat(settings.directory, "/", name, suffix, NULL);
}

char *files_recording_path(void)
{
    return path_of(GMON_RECORDING_NAME, current_suffix);
}

static void move(const char *name, const char *suffix)
{
    g_autofree char *from = path_of(name, current_suffix);
    g_autofree char *to = path_of(name, suffix);

    if (rename(from, to) == 0 && g_str_equal(name, GMON_RECORDING_NAME))
        current_suffix = suffix;
}

void files_take_plain_names(void)
{
    g_autofree char *recording = path_of(GMON_RECORDING_NAME, "");
    g_autofree char *output = path_of(GMON_OUTPUT_NAME, "");
    int old = open(recording, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (old >= 0 && flock(old, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        complain("%s: another run is using it; this run writes %s%s", recording, output,
                 current_suffix);
    } else {
        move(GMON_RECORDING_NAME, "");
        if (!settings.out_prefix) /* it would pass for this run's, should this run be killed */
            unlink(output);
    }
    if (old >= 0)
        close(old);
}

void files_give_up_plain_names(void)
{
    if (current_suffix[0])
        return;
    if (!settings.out_prefix)
        move(GMON_OUTPUT_NAME, unique_suffix);
    move(GMON_RECORDING_NAME, unique_suffix);
}

guint64 files_largest(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : G_MAXUINT64;
}

static bool append(void *bytes, const void *more, size_t size)
{
    return g_byte_array_append(bytes, more, (guint)size)->len <= files_largest();
}

void files_write_gmon_out(const struct gmon_header *header)
{
    guint32 size = gmon_recording_settled_size(header);
    g_autofree void *scratch = g_malloc0(gmon_merge_scratch_size(size));
    g_autofree char *path = settings.out_prefix
                                ? g_strdup_printf("%s.%u", settings.out_prefix, header->pid)
                                : path_of(GMON_OUTPUT_NAME, current_suffix);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GError) error = NULL;

    if (!gmon_merge(header, size, scratch, (struct gmon_sink){append, bytes}))
        complain("cannot write %s: %s", path, g_strerror(EFBIG));
    else if (!g_file_set_contents(path, (const char *)bytes->data, bytes->len, &error))
        complain("%s", error->message);
}
