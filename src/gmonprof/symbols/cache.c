#include "symbols/cache.h"

#include "model/names_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_BYTES = 64 << 20,
    MOST_FILES = 2048,
    LARGEST_FILE = MOST_BYTES / 8,
    MOST_NAMES = 200000, /* in a file, since each reading takes them all in */
    LOCK_TRIES = 200,
    LOCK_PAUSE_US = 5000,
};

struct entry {
    char *name;
    struct stat file;
};

static char *find_folder(void)
{
    return g_build_filename(g_get_user_cache_dir(), "gmonprof", "names", NULL);
}

/* Null for a module that nothing tells from other builds. */
static char *find_path(const struct module *module)
{
    const struct gmon_module *record = module->record;
    const struct gmon_header *process = &module->first_user->header;
    g_autofree char *folder = find_folder();

    if (module->build_id[0])
        return g_build_filename(folder, module->build_id, NULL);
    if (record && !record->file_size)
        return NULL;
    g_autofree char *identity = g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %u %s",
                                                record ? record->file_size : process->run_id,
                                                record ? record->file_time : process->start_time,
                                                record ? 0 : process->pid, module->path);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_build_filename(folder, name, NULL);
}

void cache_read(const struct module *module, GStringChunk *strings, struct names *names)
{
    g_autofree char *path = find_path(module);
    g_autofree char *bytes = NULL;
    struct stat file;
    gsize size = 0;

    if (path && stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= LARGEST_FILE &&
        g_file_get_contents(path, &bytes, &size, NULL) && names_unpack(names, strings, bytes, size))
        utimensat(AT_FDCWD, path, NULL, 0);
}

static int newest_first(gconstpointer first, gconstpointer second)
{
    const struct timespec *a = &((const struct entry *)first)->file.st_mtim;
    const struct timespec *b = &((const struct entry *)second)->file.st_mtim;

    return ORDER(b->tv_sec, a->tv_sec) ?: ORDER(b->tv_nsec, a->tv_nsec);
}

static void drop_oldest(const char *folder, int descriptor)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    off_t size = 0;

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct stat file;
        if (fstatat(descriptor, name, &file, AT_SYMLINK_NOFOLLOW) == 0)
            g_array_append_val(entries, ((struct entry){g_strdup(name), file}));
    }
    g_array_sort(entries, newest_first);
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = &g_array_index(entries, struct entry, i);
        size += entry->file.st_size;
        if (size > MOST_BYTES || i >= MOST_FILES)
            unlinkat(descriptor, entry->name, 0);
        g_free(entry->name);
    }
}

/* So that two readers do not undo each other's additions. One that is stopped holds up no other. */
static void try_to_lock(int descriptor)
{
    for (int i = 0;
         i < LOCK_TRIES && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++)
        g_usleep(LOCK_PAUSE_US);
}

static GByteArray *pack_with_earlier(const struct module *module, GStringChunk *strings,
                                     const struct names *names)
{
    g_auto(Names) all = {0};

    names_offer_all(&all, names);
    g_autoptr(GByteArray) alone = names_pack(&all);
    cache_read(module, strings, &all);
    g_autoptr(GByteArray) packed = names_count(&all) <= MOST_NAMES ? names_pack(&all) : NULL;
    return packed && packed->len <= LARGEST_FILE ? g_steal_pointer(&packed)
                                                 : g_steal_pointer(&alone);
}

void cache_add(const struct module *module, GStringChunk *strings, const struct names *names)
{
    g_autofree char *folder = find_folder();
    g_autofree char *path = find_path(module);
    int descriptor = path && g_mkdir_with_parents(folder, 0700) == 0
                         ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                         : -1;

    if (descriptor < 0)
        return;
    try_to_lock(descriptor);
    g_autoptr(GByteArray) packed = pack_with_earlier(module, strings, names);
    if (packed && packed->len <= LARGEST_FILE &&
        g_file_set_contents_full(path, (const char *)packed->data, packed->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 0600, NULL))
        drop_oldest(folder, descriptor);
    close(descriptor);
}
