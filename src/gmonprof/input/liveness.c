#include "input/liveness.h"

#include "input/recording_reader.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A process whose mappings are not ours to see gets the benefit of the doubt. */
static bool maps_file(guint32 pid, const struct stat *file)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", pid);
    g_autofree char *inode = g_strdup_printf(" %ju ", (uintmax_t)file->st_ino);
    g_autofree char *maps = NULL;
    g_autoptr(GError) error = NULL;

    return g_file_get_contents(path, &maps, NULL, &error)
               ? strstr(maps, inode) != NULL
               : g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_ACCES);
}

enum liveness liveness_of(int descriptor)
{
    int lock_error = flock(descriptor, LOCK_SH | LOCK_NB) == 0 ? 0 : errno;
    struct gmon_header raw;
    struct gmon_header header;
    struct stat file;

    flock(descriptor, LOCK_UN);
    if (lock_error == EWOULDBLOCK)
        return IS_LIVE;
    if (pread(descriptor, &raw, sizeof raw, 0) != sizeof raw || fstat(descriptor, &file) != 0 ||
        !recording_parse_header(&raw, sizeof raw, "", &header, NULL) ||
        !(lock_error || header.has_no_lock))
        return HAS_ENDED;
    return !header.finished && maps_file(header.pid, &file) ? IS_LIVE : SEEMS_ENDED;
}
