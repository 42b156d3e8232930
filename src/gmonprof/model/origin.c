#include "model/origin.h"

static bool is_runtime_library(const struct module *module)
{
    static const char *const libraries[] = {
        "libc.so", "libc-",   "libpthread", "libstdc++",  "libc++",
        "ld-",     "libgomp", "[vdso",      "linux-vdso", "libgmonpreload"};

    for (gsize i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_str_has_prefix(module->name, libraries[i]))
            return true;
    return false;
}

static bool has_reserved_name(const struct function *function)
{
    const char *name = function->bare_name;

    return g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "__") ||
           g_str_has_prefix(name, "<std::");
}

bool origin_is_runtime(const struct function *function)
{
    return !function->module || is_runtime_library(function->module) || has_reserved_name(function);
}

/* `regex` keeps the compiled form. */
static bool is_found(GRegex **regex, const char *pattern, const char *text)
{
    *regex = *regex ?: g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_match(*regex, text, 0, NULL);
}

/* A cross compiler's libraries are in /usr/TRIPLET, and others' in a sysroot. */
static bool is_system_library(const struct module *module)
{
    static GRegex *regex;

    return module->record && !module->record->is_program &&
           (is_runtime_library(module) ||
            is_found(
                &regex,
                "(^|/sysroot)(/usr(/[^/-]+-[^/]+)?)?/lib(32|64|x32)?/|/lib(m|gcc_s)\\.so[^/]*$",
                module->path));
}

static bool is_system_header(const char *file)
{
    static GRegex *regex;
    g_autofree char *path = g_canonicalize_filename(file, "/.relative");

    return is_found(&regex,
                    "(^|/sysroot)/usr/(local/|[^/-]+-[^/]+/)?include/|/include/c\\+\\+/|"
                    "/lib(64)?/(gcc|gcc-cross|clang)/|^/rustc/|^/usr/src/rustc",
                    path);
}

/* Without debug information, as in a static program's libc, only its name can tell. */
static bool is_system_name(const struct function *function)
{
    static GRegex *regex;

    return has_reserved_name(function) ||
           is_found(&regex, "^_([A-Z]|start$|init$|fini$|int_|dl_)|^operator (new|delete)",
                    function->bare_name);
}

bool origin_is_system(const struct function *function)
{
    if (!function->module || !function->module->record)
        return false;
    return is_system_library(function->module) || g_str_has_suffix(function->name, "@plt") ||
           g_str_equal(function->name, "[plt]") ||
           (function->file ? is_system_header(function->file) : is_system_name(function));
}

bool *origin_find_system(const struct profile *profile)
{
    bool *is_system = g_new(bool, profile->functions->len);

    for (guint i = 0; i < profile->functions->len; i++)
        is_system[i] = origin_is_system(g_ptr_array_index(profile->functions, i));
    return is_system;
}
