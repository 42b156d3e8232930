#include "commands/aftermath.h"

#include "commands/cli.h"
#include "commands/output.h"
#include "conventions.h"
#include "export/exports.h"
#include "input/files.h"
#include "input/open_ends.h"
#include "input/recording_reader.h"
#include "input/search.h"
#include "model/chunks.h"
#include "recording.h"
#include "symbols/look_up.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static char *output_path_for(const struct recording_file *file)
{
    g_autofree char *directory = g_path_get_dirname(file->path);
    g_autofree char *name = g_path_get_basename(file->path);
    const char *prefix = g_getenv("GMON_OUT_PREFIX") ?: "";
    g_autofree char *output =
        prefix[0] ? g_strdup_printf("%s.%u", prefix, file->header.pid)
                  : g_strconcat(GMON_OUTPUT_NAME, name + strlen(GMON_RECORDING_NAME), NULL);

    return g_canonicalize_filename(output, directory);
}

static bool write_at(int descriptor, const void *bytes, gsize size, off_t offset)
{
    for (gssize done = 0; size; size -= (gsize)done, offset += done) {
        if ((done = pwrite(descriptor, bytes, size, offset)) <= 0)
            return false;
        bytes = (const char *)bytes + done;
    }
    return true;
}

/* Only the first process is known to have ended just now. */
static bool enter_end(const char *path, struct gmon_header *header, GError **error)
{
    open_ends_close(header, header->used, true);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool is_written = (descriptor >= 0 && write_at(descriptor, header, header->used, 0)) ||
                      files_fail(error, path);

    if (descriptor >= 0)
        close(descriptor);
    return is_written;
}

/* Does what a process would have done, had it reached its exit. Cutting a file that is still mapped
 * would kill its process. The header is read again, since that may have run on until now. */
static bool finish_recording(const struct recording_file *file, GError **error)
{
    enum liveness liveness = IS_LIVE;
    g_autoptr(GByteArray) bytes = files_read(file->path, &liveness, error);
    g_autofree char *path = output_path_for(file);
    struct gmon_header header;
    struct output output;

    if (!bytes || !recording_parse_header(bytes->data, bytes->len, file->path, &header, error))
        return false;
    if (liveness == IS_LIVE || bytes->len < header.used)
        return true;
    if (!header.has_samples && !header.is_first)
        return liveness != HAS_ENDED || unlink(file->path) == 0 || files_fail(error, file->path);
    struct gmon_header *recording = memcpy(bytes->data, &header, sizeof header);
    if ((header.is_first && liveness == HAS_ENDED && !enter_end(file->path, recording, error)) ||
        !output_open(&output, path, false, error))
        return false;
    export_recording_as_gmon(recording, header.used, output.stream);
    return output_close(&output, true, error) &&
           (liveness != HAS_ENDED || truncate(file->path, header.used) == 0 ||
            files_fail(error, file->path));
}

/* Returns -1 if it is gone or may still be written. */
static int open_if_ended(const char *path, struct gmon_header *header)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    struct stat file;

    if (descriptor < 0)
        return -1;
    enum liveness liveness = liveness_of(descriptor);
    if (pread(descriptor, header, sizeof *header, 0) == sizeof *header &&
        fstat(descriptor, &file) == 0 && file.st_size >= header->used &&
        (liveness == HAS_ENDED || (liveness == SEEMS_ENDED && header->finished)))
        return descriptor;
    close(descriptor);
    return -1;
}

/* No reader takes the chunks for a part of the recording until its header says so. */
static bool append(int descriptor, struct gmon_header *header, const GByteArray *chunks)
{
    guint32 end = header->used;

    errno = EFBIG;
    header->used += chunks->len;
    header->capacity = MAX(header->capacity, header->used);
    if (header->used >= end && write_at(descriptor, chunks->data, chunks->len, end) &&
        write_at(descriptor, header, sizeof *header, 0))
        return true;
    int cause = errno;
    errno = ftruncate(descriptor, end) == 0 ? cause : errno;
    return false;
}

static bool note_status_if_ended(const struct recording_file *file, int status)
{
    struct gmon_header header;
    int descriptor = open_if_ended(file->path, &header);
    g_autoptr(GByteArray) chunks = g_byte_array_new();
    g_autofree char *text = g_strdup_printf("%d", status);

    if (descriptor < 0)
        return false;
    chunks_add_note(chunks, header.used, GMON_NOTE_STATUS, text);
    if (header.is_first)
        append(descriptor, &header, chunks); /* a failure shows again with the names */
    close(descriptor);
    return true;
}

bool aftermath_finish(const char *directory, guint64 run_id, int status, GPtrArray *paths)
{
    g_autoptr(GPtrArray) files = search_directory(directory, NULL);
    bool has_any = false;

    for (guint i = 0; files && i < files->len; i++) {
        struct recording_file *file = g_ptr_array_index(files, i);
        g_autoptr(GError) error = NULL;

        if (file->error || file->header.run_id != run_id)
            continue;
        has_any = true;
        if (!file->header.finished && !finish_recording(file, &error))
            cli_say("%s", error->message);
        if (note_status_if_ended(file, status))
            g_ptr_array_add(paths, g_steal_pointer(&file->path));
    }
    return has_any;
}

static bool store_names(int descriptor, struct gmon_header *header, const char *path,
                        const struct symbol_options *options, GError **error)
{
    enum liveness liveness = HAS_ENDED;
    g_autoptr(GByteArray) bytes = files_read_open(descriptor, path, &liveness, error);
    g_autoptr(GByteArray) chunks = g_byte_array_new();
    g_autoptr(Profile) profile = profile_new();

    if (!bytes || !recording_parse(profile, bytes->data, bytes->len,
                                   &(struct recording_source){path, options, false}, error))
        return false;
    look_up_names(profile, options, WITHOUT_CACHE);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct module *module = g_ptr_array_index(profile->modules, i);
        chunks_add_names(chunks, header->used + chunks->len,
                         module->record ? module->record->chunk.offset : 0, &module->names);
    }
    return append(descriptor, header, chunks) || files_fail(error, path);
}

bool aftermath_store_names(const char *path, const struct symbol_options *options, GError **error)
{
    struct gmon_header header;
    int descriptor = open_if_ended(path, &header);

    if (descriptor < 0) /* another run has taken its name */
        return true;
    bool is_stored = store_names(descriptor, &header, path, options, error);
    close(descriptor);
    return is_stored;
}
