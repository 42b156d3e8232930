#include "input/files.h"

#include "conventions.h"
#include "input/gmon_reader.h"
#include "input/recording_reader.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 1 << 20, LARGEST_LOG_MIB = 256 };

#define LARGEST_FILE (G_MAXUINT32 - 2 * READ_STEP)

bool files_fail(GError **error, const char *path)
{
    return FAIL(error, "%s: %s", path, g_strerror(errno));
}

bool files_is_recording(int descriptor)
{
    char magic[GMON_MAGIC_SIZE] = "";

    return read(descriptor, magic, sizeof magic) > 0 && !memcmp(magic, GMON_MAGIC, sizeof magic);
}

static char *identity_of(const struct stat *file)
{
    return g_strdup_printf("%ju %ju", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
}

static GHashTable *inputs;

static void note_input(int descriptor)
{
    struct stat file;

    inputs = inputs ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode))
        g_hash_table_add(inputs, identity_of(&file));
}

bool files_is_input(const struct stat *file)
{
    g_autofree char *identity = identity_of(file);

    return inputs && g_hash_table_contains(inputs, identity);
}

/* Reads until `bytes` holds `size`, or the file ends. Memory grows only with what is there. */
static bool read_up_to(int descriptor, GByteArray *bytes, guint64 size)
{
    for (gssize got = 1; got && bytes->len < size;) {
        guint before = bytes->len;
        if (before > LARGEST_FILE) {
            errno = EFBIG;
            return false;
        }
        g_byte_array_set_size(bytes, before + (guint)MIN(size - before, READ_STEP));
        got = read(descriptor, bytes->data + before, bytes->len - before);
        g_byte_array_set_size(bytes, before + (guint)MAX(got, 0));
        if (got < 0 && errno != EINTR)
            return false;
    }
    return true;
}

static bool starts_like(const GByteArray *bytes, const char *magic)
{
    return !bytes->len || !memcmp(bytes->data, magic, MIN(bytes->len, strlen(magic)));
}

/* A log may well begin with the word gmon, but not with a binary version number after it. */
bool files_is_foreign(const GByteArray *bytes)
{
    enum { GMON_OUT_START = 8 };
    bool is_text = bytes->len >= GMON_OUT_START && !memchr(bytes->data, 0, GMON_OUT_START);

    return !starts_like(bytes, GMON_MAGIC) && !starts_like(bytes, ELFMAG) &&
           (!gmon_looks_like(bytes->data, bytes->len) || (is_text && starts_like(bytes, "gmon")));
}

static bool read_contents(int descriptor, GByteArray *bytes)
{
    struct gmon_header header;

    for (guint64 start = 0;; start += header.used) {
        if (!read_up_to(descriptor, bytes, start + sizeof header))
            return false;
        if (!start && files_is_foreign(bytes))
            return read_up_to(descriptor, bytes, (LARGEST_LOG_MIB << 20) + 1);
        if (!start && gmon_looks_like(bytes->data, bytes->len))
            return read_up_to(descriptor, bytes, G_MAXUINT64);
        if (bytes->len < start ||
            !recording_parse_header(bytes->data + start, bytes->len - start, "", &header, NULL))
            return true;
    }
}

GByteArray *files_read_open(int descriptor, const char *path, enum liveness *liveness,
                            GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct stat output;

    note_input(descriptor);
    *liveness = liveness_of(descriptor);
    bool is_read = fstat(STDOUT_FILENO, &output) == 0 && files_is_input(&output)
                       ? FAIL(error, "%s is being read, so it cannot be the output too", path)
                       : read_contents(descriptor, bytes) || files_fail(error, path);
    if (is_read && bytes->len > LARGEST_LOG_MIB << 20 && files_is_foreign(bytes))
        is_read = FAIL(
            error,
            "%s: not a recording (gmon.rec) or a gmon.out file, and a log may have at most %d MiB",
            path, LARGEST_LOG_MIB);
    return is_read ? g_steal_pointer(&bytes) : NULL;
}

GByteArray *files_read(const char *path, enum liveness *liveness, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0) {
        files_fail(error, path);
        return NULL;
    }
    GByteArray *bytes = files_read_open(descriptor, path, liveness, error);
    close(descriptor);
    return bytes;
}

static void read_header(struct recording_file *file)
{
    struct gmon_header raw;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    gssize size = descriptor < 0 ? -1 : read(descriptor, &raw, sizeof raw);

    if (size < 0)
        (void)files_fail(&file->error, file->path);
    else
        recording_parse_header(&raw, (gsize)size, file->path, &file->header, &file->error);
    if (descriptor >= 0)
        close(descriptor);
}

static void free_file(gpointer data)
{
    struct recording_file *file = data;

    g_clear_error(&file->error);
    g_free(file->path);
    g_free(file);
}

static int oldest_first(gconstpointer first, gconstpointer second)
{
    guint64 a = (*(const struct recording_file *const *)first)->header.start_time;
    guint64 b = (*(const struct recording_file *const *)second)->header.start_time;

    return ORDER(a, b);
}

static bool is_recording_name(const char *name)
{
    return !strcmp(name, GMON_RECORDING_NAME) ||
           (g_str_has_prefix(name, GMON_RECORDING_NAME ".") && !g_str_has_suffix(name, ".tmp"));
}

GPtrArray *files_in_directory(const char *directory, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, error);

    if (!listing)
        return NULL;
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!is_recording_name(name))
            continue;
        struct recording_file *file = g_new0(struct recording_file, 1);
        file->path =
            strcmp(directory, ".") ? g_build_filename(directory, name, NULL) : g_strdup(name);
        read_header(file);
        g_ptr_array_add(files, file);
    }
    g_ptr_array_sort(files, oldest_first);
    return files;
}

/* The run that began last, though an older one may have started a process since. */
static guint64 find_newest_run(const GPtrArray *files)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    guint64 newest = 0;

    for (guint i = 0; i < files->len; i++) {
        struct recording_file *file = g_ptr_array_index(files, i);
        if (!file->error && (g_hash_table_add(seen, &file->header.run_id) || file->header.is_first))
            newest = file->header.run_id;
    }
    return newest;
}

/* A copy, such as gmon.rec.bak, is no second process. */
static bool is_copy(GHashTable *seen, const struct gmon_header *header)
{
    return !g_hash_table_add(seen, g_strdup_printf("%u %u", header->pid, header->image_id));
}

static bool add_directory(GPtrArray *paths, const char *directory, GPtrArray *unreadable,
                          GError **error)
{
    g_autoptr(GPtrArray) files = files_in_directory(directory, error);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (!files)
        return false;
    guint64 run = find_newest_run(files);
    for (guint i = 0; i < files->len; i++) {
        struct recording_file *file = g_ptr_array_index(files, i);
        if (file->error)
            g_ptr_array_add(unreadable, g_steal_pointer(&file->error));
        else if (file->header.run_id == run && !is_copy(seen, &file->header))
            g_ptr_array_add(paths, g_steal_pointer(&file->path));
    }
    if (paths->len)
        return true;
    if (files->len) {
        g_propagate_error(error, g_error_copy(unreadable->pdata[unreadable->len - 1]));
        return false;
    }
    g_autofree char *output = g_build_filename(directory, GMON_OUTPUT_NAME, NULL);
    if (!g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return FAIL(error,
                    "%s: no recording (" GMON_RECORDING_NAME ") in this directory; make one "
                    "with gmonprof record -- COMMAND",
                    directory);
    g_ptr_array_add(paths, g_steal_pointer(&output));
    return true;
}

bool files_is_process_id(const char *path)
{
    return g_ascii_string_to_unsigned(path, 10, 1, G_MAXINT32, NULL, NULL) &&
           !g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *find_mapped_recording(const char *pid)
{
    g_autofree char *path = g_build_filename("/proc", pid, "maps", NULL);
    g_autofree char *maps = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GRegex) regex = g_regex_new("^\\S+ rw-s [^/]*(/(.*/)?gmon\\.rec[^/\\n]*)$",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

    return g_file_get_contents(path, &maps, NULL, NULL) && g_regex_match(regex, maps, 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

/* After `gmonprof record ... &`, the id that the shell gives is that of the program's parent. */
static bool resolve_process(char **path, GError **error)
{
    g_autofree char *list = g_build_filename("/proc", *path, "task", *path, "children", NULL);
    g_autofree char *children = NULL;
    char *recording = find_mapped_recording(*path);

    if (!recording && g_file_get_contents(list, &children, NULL, NULL) &&
        !strchr(g_strstrip(children), ' '))
        recording = find_mapped_recording(children);
    if (!recording)
        return FAIL(error, "%s: no such file, nor a process of yours that is being recorded",
                    *path);
    g_free(*path);
    *path = recording;
    return true;
}

bool files_resolve_processes(char **paths, GError **error)
{
    for (; *paths; paths++)
        if (files_is_process_id(*paths) && !resolve_process(paths, error))
            return false;
    return true;
}

GPtrArray *files_for_path(const char *path, GPtrArray *unreadable, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_directory(paths, path, unreadable, error) ? g_steal_pointer(&paths) : NULL;
    g_ptr_array_add(paths, g_strdup(path));
    return !files_is_process_id(path) || resolve_process((char **)paths->pdata, error)
               ? g_steal_pointer(&paths)
               : NULL;
}
