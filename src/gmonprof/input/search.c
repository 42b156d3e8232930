#include "input/search.h"

#include "conventions.h"
#include "input/files.h"
#include "input/recording_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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

GPtrArray *search_directory(const char *directory, GError **error)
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
    g_autoptr(GPtrArray) files = search_directory(directory, error);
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

bool search_is_process_id(const char *path)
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

bool search_resolve_processes(char **paths, GError **error)
{
    for (; *paths; paths++)
        if (search_is_process_id(*paths) && !resolve_process(paths, error))
            return false;
    return true;
}

GPtrArray *search_path(const char *path, GPtrArray *unreadable, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_directory(paths, path, unreadable, error) ? g_steal_pointer(&paths) : NULL;
    g_ptr_array_add(paths, g_strdup(path));
    return !search_is_process_id(path) || resolve_process((char **)paths->pdata, error)
               ? g_steal_pointer(&paths)
               : NULL;
}
