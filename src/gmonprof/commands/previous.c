#include "commands/previous.h"

#include "commands/output.h"
#include "conventions.h"
#include "input/files.h"
#include "input/recording_reader.h"
#include "input/search.h"

#include <fcntl.h>
#include <unistd.h>

struct previous {
    char *destination;
    char *plain_path;
    int plain_file;
    GPtrArray *paths; /* null if there is no run */
};

struct previous *previous_hold(const char *directory)
{
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    struct previous *previous = g_new(struct previous, 1);

    previous->destination = g_build_filename(directory, PREVIOUS_RUN_NAME, NULL);
    previous->plain_path = g_build_filename(directory, GMON_RECORDING_NAME, NULL);
    previous->plain_file = open(previous->plain_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    previous->paths = previous->plain_file < 0 ? NULL : search_path(directory, unreadable, NULL);
    return previous;
}

/* Anything after the last whole recording would hide the next file's. */
static gsize whole_size(const GByteArray *bytes)
{
    struct gmon_header header;
    gsize size = 0;

    while (recording_parse_header(bytes->data + size, bytes->len - size, "", &header, NULL) &&
           header.used <= bytes->len - size)
        size += header.used;
    return size;
}

static gsize copy_run(const struct previous *previous, FILE *out)
{
    gsize copied = 0;

    for (guint i = 0; i < previous->paths->len; i++) {
        const char *path = g_ptr_array_index(previous->paths, i);
        enum liveness liveness = HAS_ENDED;
        g_autoptr(GByteArray) bytes =
            g_str_equal(path, previous->plain_path)
                ? files_read_open(previous->plain_file, path, &liveness, NULL)
                : files_read(path, &liveness, NULL);

        copied += bytes && bytes->len ? fwrite(bytes->data, 1, whole_size(bytes), out) : 0;
    }
    return copied;
}

bool previous_release(struct previous *previous, bool is_superseded, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    struct output output;

    if (is_superseded && previous->paths &&
        output_open(&output, previous->destination, false, &trouble))
        output_close(&output, copy_run(previous, output.stream) || ferror(output.stream), &trouble);
    if (previous->plain_file >= 0)
        close(previous->plain_file);
    g_clear_pointer(&previous->paths, g_ptr_array_unref);
    g_free(previous->destination);
    g_free(previous->plain_path);
    g_free(previous);
    return !trouble || FAIL(error, "the run before this one is not kept: %s", trouble->message);
}
