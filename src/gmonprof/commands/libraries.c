#include "commands/libraries.h"

#include "model/profile.h"

#include <string.h>

#define LIBRARY "libgmonpreload.so"

/* Beside us in the build tree, or in an installation that may have been moved. */
char *libraries_find(const char *folder, const char *name, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *here = g_path_get_dirname(self ?: BINDIR "/gmonprof");
    g_autofree char *sibling = g_canonicalize_filename("../lib", here);
    const char *const directories[] = {here, g_str_equal(here, BINDIR) ? LIBDIR : sibling, LIBDIR};

    for (gsize i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *path = g_build_filename(directories[i], i ? folder : "", name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    (void)FAIL(error, "cannot find %s beside gmonprof or in " LIBDIR "/%s", name, folder);
    return NULL;
}

static void add_to_list(const char *variable, const char *item, bool at_front)
{
    const char *old = g_getenv(variable) ?: "";
    g_autofree char *list =
        g_strconcat(at_front ? item : old, old[0] ? ":" : "", at_front ? old : item, NULL);

    g_setenv(variable, list, true);
}

bool libraries_preload(GError **error)
{
    g_autofree char *path = libraries_find("", LIBRARY, error);

    if (!path)
        return false;
    g_autofree char *directory = g_path_get_dirname(path);
    if (strchr(directory, ':'))
        return FAIL(error, "%s: the loader cannot preload from a path with a colon", directory);
    if (strstr(g_getenv("LD_PRELOAD") ?: "", LIBRARY)) /* two copies would fight */
        return true;

    /* LD_PRELOAD is split at spaces, and the search path is not. */
    bool has_space = strchr(directory, ' ');

    if (has_space)
        add_to_list("LD_LIBRARY_PATH", directory, false);
    add_to_list("LD_PRELOAD", has_space ? LIBRARY : path, true);
    return true;
}
