#include "symbols/locate.h"

#include <string.h>

/* Without a build id, a copy has only its size to go by. That will do if the user named it. */
static bool matches(const struct module *module, const struct binary *binary, bool was_named)
{
    const struct gmon_module *record = module->record;

    if (module->build_id[0])
        return !strcmp(module->build_id, binary->build_id);
    if (!record->file_size) /* with a time, the file that ran had left its path */
        return was_named || !record->file_time;
    return record->file_size == binary->file_size &&
           (was_named || record->file_time == binary->file_time);
}

static struct binary *try_named(struct profile *profile, const struct module *module,
                                const struct symbol_options *options)
{
    struct binary *binary =
        options->program ? binary_open(options->program, options->sysroot, NULL) : NULL;
    g_autofree char *name = binary ? g_path_get_basename(binary->path) : NULL;
    bool is_candidate = module->record->is_program || module->build_id[0] ||
                        module->record->file_size || !g_strcmp0(name, module->name);

    if (binary && is_candidate && matches(module, binary, true))
        return binary;
    if (binary && (!strcmp(name, module->name) ||
                   (module->record->is_program && profile->processes->len == 1)))
        profile_warn(profile, "%s is not the build of %s that ran; not using it", options->program,
                     module->name);
    return NULL;
}

static bool has_identity(const struct module *module)
{
    return module->build_id[0] || module->record->file_size;
}

static struct binary *try_held(const struct module *module, const struct symbol_options *options)
{
    for (guint i = 0; options->held_files && i < options->held_files->len; i++) {
        const struct held_file *held = &g_array_index(options->held_files, struct held_file, i);
        struct binary *binary = binary_open_held(held->path, held->descriptor, options->sysroot);
        if (binary && matches(module, binary, false))
            return binary;
    }
    return NULL;
}

/* A program that was started in a chroot or a container left its recording somewhere under that. */
static struct binary *try_roots_above(const char *directory, const struct module *module,
                                      const char *sysroot)
{
    g_autofree char *root = g_canonicalize_filename(directory, NULL);

    for (char *end = root + strlen(root); end > root; end = strrchr(root, '/')) {
        *end = '\0';
        g_autofree char *path = g_build_filename(root, module->path, NULL);
        struct binary *binary = binary_open(path, sysroot, NULL);
        if (binary && matches(module, binary, false))
            return binary;
    }
    return NULL;
}

struct binary *locate_binary(struct profile *profile, const struct module *module,
                             const struct symbol_options *options, GError **cause)
{
    if (module->record->image_size)
        return binary_open_image(module);

    g_autofree char *directory = g_path_get_dirname(module->first_user->file);
    g_autofree char *name = g_path_get_basename(module->path);
    g_autofree char *beside = g_build_filename(directory, name, NULL);
    g_autofree char *rooted =
        options->sysroot ? g_build_filename(options->sysroot, module->path, NULL) : NULL;
    const char *const paths[] = {rooted, module->path, beside};
    struct binary *binary = try_named(profile, module, options);

    for (gsize i = 0; !binary && i < G_N_ELEMENTS(paths); i++) {
        binary = paths[i] ? binary_open(paths[i], options->sysroot, *cause ? NULL : cause) : NULL;
        if (binary && !matches(module, binary, paths[i] == rooted)) {
            g_clear_error(cause);
            (void)FAIL(cause, "%s was rebuilt or replaced after it was loaded", paths[i]);
            binary = NULL;
        }
    }
    if (!binary && has_identity(module))
        binary = try_held(module, options) ?: try_roots_above(directory, module, options->sysroot);
    binary = binary ?: binary_open_by_build_id(module, options->sysroot);
    return binary && matches(module, binary, true) ? binary : NULL;
}
