#include "commands/watch.h"

#include "symbols/symbolize.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_GAP_US = 10000,
    USUAL_GAP_US = 1000000,
    GAP_PER_WORK = 200, /* so that looking takes half a percent of a processor at most */
    MOST_FILES = 256,
    MOST_GENERATIONS = 32,
};

struct watch {
    GArray *files;
    GHashTable *mapped; /* the inodes that the last look found */
    gint64 gap;
    gint64 next_look;
    struct timespec wait;
};

struct watch *watch_new(void)
{
    struct watch *watch = g_new0(struct watch, 1);

    watch->files = g_array_new(false, false, sizeof(struct held_file));
    watch->mapped = g_hash_table_new(NULL, NULL);
    return watch;
}

const GArray *watch_files(const struct watch *watch)
{
    return watch->files;
}

static int open_if_same(const char *path, ino_t inode)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_ino == inode
               ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
               : -1;
}

/* A memfd, or a file that is deleted already, may still be open in the process. */
static int open_through_process(const char *process, ino_t inode)
{
    g_autofree char *program = g_build_filename(process, "exe", NULL);
    g_autofree char *folder = g_build_filename(process, "fd", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int descriptor = open_if_same(program, inode);

    for (const char *name; descriptor < 0 && listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        descriptor = open_if_same(path, inode);
    }
    return descriptor;
}

static void hold(struct watch *watch, const char *process, const char *path, ino_t inode)
{
    g_autofree char *in_its_root = g_build_filename(process, "root", path, NULL);
    int descriptor = open_if_same(path, inode);

    if (descriptor < 0)
        descriptor = open_if_same(in_its_root, inode);
    if (descriptor < 0)
        descriptor = open_through_process(process, inode);
    if (descriptor >= 0)
        g_array_append_val(watch->files, ((struct held_file){g_strdup(path), descriptor}));
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void read_mappings(struct watch *watch, const char *process, GHashTable *mapped)
{
    g_autofree char *listing = g_build_filename(process, "maps", NULL);
    g_autofree char *text = NULL;

    g_file_get_contents(listing, &text, NULL, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        int inode_at = 0;
        char *path = NULL;

        if (!strchr(line, '/') || sscanf(line, "%*s r-xp %*s %*s %n", &inode_at) < 0 || !inode_at)
            continue;
        ino_t inode = g_ascii_strtoull(line + inode_at, &path, 10);
        if (g_hash_table_add(mapped, GSIZE_TO_POINTER(inode)) && watch->files->len < MOST_FILES &&
            !g_hash_table_contains(watch->mapped, GSIZE_TO_POINTER(inode)))
            hold(watch, process, g_strchug(path), inode);
    }
}

static void visit(struct watch *watch, const char *pid, GHashTable *mapped, guint generation)
{
    g_autofree char *process = g_build_filename("/proc", pid, NULL);
    g_autofree char *list = g_build_filename(process, "task", pid, "children", NULL);
    g_autofree char *children = NULL;

    read_mappings(watch, process, mapped);
    if (generation < MOST_GENERATIONS)
        g_file_get_contents(list, &children, NULL, NULL);
    for (char *rest = children, *child; (child = strsep(&rest, " ")) && *child;)
        visit(watch, child, mapped, generation + 1);
}

/* An open file would keep its file system from being unmounted. */
static void release_unused(struct watch *watch)
{
    for (guint i = watch->files->len; i-- > 0;) {
        struct held_file *held = &g_array_index(watch->files, struct held_file, i);
        struct stat file = {0};

        fstat(held->descriptor, &file);
        if (!file.st_nlink || g_hash_table_contains(watch->mapped, GSIZE_TO_POINTER(file.st_ino)))
            continue;
        close(held->descriptor);
        g_free(held->path);
        g_array_remove_index_fast(watch->files, i);
    }
}

const struct timespec *watch_look(struct watch *watch, pid_t process)
{
    gint64 start = g_get_monotonic_time();

    if (watch->gap && start >= watch->next_look) {
        g_autofree char *pid = g_strdup_printf("%d", process);
        GHashTable *mapped = g_hash_table_new(NULL, NULL);
        visit(watch, pid, mapped, 0);
        g_hash_table_unref(watch->mapped);
        watch->mapped = mapped;
        release_unused(watch);
    }
    gint64 now = g_get_monotonic_time();
    if (now >= watch->next_look) {
        watch->gap = CLAMP(2 * watch->gap, FIRST_GAP_US, USUAL_GAP_US);
        /* The first few looks are worth whatever they cost. */
        gint64 for_cost = watch->gap == USUAL_GAP_US ? (now - start) * GAP_PER_WORK : 0;
        watch->next_look = now + MAX(watch->gap, for_cost);
    }
    gint64 left = watch->next_look - now;
    watch->wait = (struct timespec){left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
    return &watch->wait;
}
