/* The functions that GLib gained after 2.56, which RHEL 8 has, as far as we use them.
 *
 * Callers: gmonprof and the plugin; the build includes it in each of their files.
 * Context: no signal handler.
 * Holding: nothing. */
#ifndef COMMON_OLDER_GLIB_H
#define COMMON_OLDER_GLIB_H

#include <glib.h>

#if GLIB_VERSION_MAX_ALLOWED < G_ENCODE_VERSION(2, 70)
#include <string.h>

static inline void *older_memdup2(const void *bytes, gsize size)
{
    return bytes && size ? memcpy(g_malloc(size), bytes, size) : NULL;
}

static inline char *older_canonicalize_filename(const char *name, const char *relative_to)
{
    g_autofree char *here = relative_to ? g_strdup(relative_to) : g_get_current_dir();
    g_autofree char *whole = g_strconcat(name[0] == '/' ? "" : here, "/", name, NULL);
    g_auto(GStrv) parts = g_strsplit(whole, "/", -1);
    GString *path = g_string_new("");

    for (char **part = parts; *part; part++) {
        if (g_str_equal(*part, ".."))
            g_string_truncate(path, path->len ? (gsize)(strrchr(path->str, '/') - path->str) : 0);
        else if (**part && !g_str_equal(*part, "."))
            g_string_append_printf(path, "/%s", *part);
    }
    return g_string_free(path->len ? path : g_string_append_c(path, '/'), FALSE);
}

static inline void older_string_replace(GString *string, const char *from, const char *to)
{
    g_auto(GStrv) parts = g_strsplit(string->str, from, -1);
    g_autofree char *joined = g_strjoinv(to, parts);

    g_string_assign(string, joined);
}

static inline GArray *older_array_copy(GArray *array)
{
    return g_array_append_vals(g_array_new(FALSE, TRUE, g_array_get_element_size(array)),
                               array->data, array->len);
}

static inline void older_ptr_array_extend(GPtrArray *array, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(array, more->pdata[i]);
}

typedef GPtrArray OlderStrvBuilder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OlderStrvBuilder, g_ptr_array_unref)

static inline void older_strv_builder_addv(GPtrArray *builder, const char *const *strings)
{
    for (; *strings; strings++)
        g_ptr_array_add(builder, g_strdup(*strings));
}

static inline char **older_strv_builder_end(GPtrArray *builder)
{
    g_ptr_array_add(builder, NULL);
    return g_strdupv((char **)builder->pdata);
}

#define GStrvBuilder OlderStrvBuilder
#define g_strv_builder_new() g_ptr_array_new_with_free_func(g_free)
#define g_strv_builder_add(builder, string) g_ptr_array_add(builder, g_strdup(string))
#define g_strv_builder_addv older_strv_builder_addv
#define g_strv_builder_add_many(builder, ...)                                                      \
    older_strv_builder_addv(builder, (const char *const[]){__VA_ARGS__})
#define g_strv_builder_end older_strv_builder_end
#define g_memdup2 older_memdup2
#define g_canonicalize_filename older_canonicalize_filename
#define g_string_replace(string, from, to, no_limit) older_string_replace(string, from, to)
#define g_array_copy older_array_copy
#define g_ptr_array_extend(array, more, no_copy, no_data) older_ptr_array_extend(array, more)
#define g_file_set_contents_full(path, bytes, size, flags, mode, error)                            \
    g_file_set_contents(path, bytes, size, error)
#endif

#endif
