#include "commands/preflight.h"

#include "commands/program.h"
#include "common/script.h"

#include <glib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char *find_privilege(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return NULL;
    if (file.st_mode & S_ISUID && file.st_uid != getuid())
        return "is setuid";
    if (file.st_mode & S_ISGID && file.st_gid != getgid())
        return "is setgid";
    return getuid() && getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities"
                                                                          : NULL;
}

char *preflight_find_obstacle(const char *command)
{
    g_autofree char *path = g_find_program_in_path(command);
    struct program program;
    struct script script;

    for (int interpreters = 0; path && script_read(path, &script); interpreters++) {
        g_free(path);
        path = interpreters < MOST_INTERPRETERS ? g_strdup(script.interpreter) : NULL;
    }
    if (path && find_privilege(path))
        return g_strdup_printf("%s %s, so the loader ignores LD_PRELOAD and it cannot be profiled; "
                               "profile a plain copy of it",
                               path, find_privilege(path));
    if (!path || !program_inspect(path, &program))
        return NULL;
    if (!program_is_native(&program))
        return g_strdup_printf("%s is for another kind of machine, so it cannot be profiled this "
                               "way; use gmonprof record --qemu",
                               path);
    return program.is_dynamic
               ? NULL
               : g_strdup_printf(
                     "%s is statically linked, so LD_PRELOAD does not reach it and it "
                     "cannot be profiled; link it dynamically, or use gmonprof record --qemu",
                     path);
}
