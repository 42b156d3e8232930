#include "report/source.h"

#include "model/text.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20 };

/* Under each root, the whole path is tried, then ever shorter ends of it. */
static char *find_source(const char *file, const char *const *roots)
{
    for (; *roots; roots++)
        for (const char *tail = file; tail; tail = strchr(tail + 1, '/')) {
            g_autofree char *path = g_build_filename(*roots, tail, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&path);
        }
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_strdup(file) : NULL;
}

static struct source with_heading(char **lines, const char *file, const char *remark)
{
    g_autofree char *heading = g_strconcat(file, remark, NULL);

    return (struct source){lines, lines ? g_strv_length(lines) : 0, text_make_safe(heading)};
}

struct source source_read(const struct function *function, const char *file,
                          const char *const *roots)
{
    g_autofree char *path = file ? find_source(file, roots) : NULL;
    g_autofree char *contents = NULL;
    struct stat facts;

    if (!file)
        return with_heading(NULL,
                            "no line information; build with -g, or install the debug package", "");
    if (!path || stat(path, &facts) != 0 || facts.st_size > LARGEST_SOURCE ||
        !g_file_get_contents(path, &contents, NULL, NULL))
        return with_heading(NULL, file, " (not found; pass --source-dir DIR)");
    double recorded = (double)function->module->first_user->header.start_time / NS_PER_SECOND;
    double changed = (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec / NS_PER_SECOND;
    g_strchomp(contents);
    return with_heading(
        g_strsplit(contents + (g_str_has_prefix(contents, "\xef\xbb\xbf") ? 3 : 0), "\n", -1), file,
        recorded > 0 && changed > recorded ? " (changed since the recording; lines may have moved)"
                                           : "");
}

void source_clear(struct source *source)
{
    g_strfreev(source->lines);
    g_free(source->heading);
    *source = (struct source){0};
}

char *source_line(const struct source *source, guint number)
{
    g_autoptr(GString) line = g_string_new(
        number && number <= source->length ? g_strchomp(source->lines[number - 1]) : "");

    g_string_replace(line, "\t", "    ", 0);
    return text_make_safe(line->str);
}
