#include "symbols/locate.h"

#include <string.h>

/* Without a build id, a copy has only its size to go by. That will do if the user named it. */
static bool matches(const struct module *module, const struct binary *binary, bool was_named)
{
    const struct gmon_module *record = module->record;

    if (module->build_id[0])
        return !strcmp(module->build_id, binary->build_id);
    if (!record->file_size)
        return true;
    return record->file_size == binary->file_size &&
           (was_named || record->file_time == binary->file_time);
}

static void warn_of_loss(struct profile *profile, const struct module *module, const char *cause)
{
    g_autofree char *identity =
        module->build_id[0] ? g_strdup_printf(" (build id %s)", module->build_id) : g_strdup("");

    profile_warn(profile,
                 "%s, so %s is shown by address. Pass the file that ran%s with --exe FILE or "
                 "--sysroot DIR, copy it beside the recording, install that version of its "
                 "package, or set DEBUGINFOD_URLS",
                 cause, module->name, identity);
}

static struct binary *try_named(struct profile *profile, const struct module *module,
                                const struct symbol_options *options)
{
    struct binary *binary =
        options->program ? binary_open(options->program, options->sysroot, NULL) : NULL;
    bool is_candidate =
        module->record->is_program || module->build_id[0] || module->record->file_size;

    if (binary && is_candidate && matches(module, binary, true))
        return binary;
    g_autofree char *name = binary ? g_path_get_basename(binary->path) : NULL;
    if (binary && (!strcmp(name, module->name) ||
                   (module->record->is_program && profile->processes->len == 1)))
        profile_warn(profile, "%s is not the build of %s that ran; not using it", options->program,
                     module->name);
    return NULL;
}

struct binary *locate_binary(struct profile *profile, const struct module *module,
                             const struct symbol_options *options)
{
    if (module->record->image_size)
        return binary_open_image(module);

    g_autofree char *directory = g_path_get_dirname(module->first_user->file);
    g_autofree char *name = g_path_get_basename(module->path);
    g_autofree char *beside = g_build_filename(directory, name, NULL);
    g_autofree char *rooted =
        options->sysroot ? g_build_filename(options->sysroot, module->path, NULL) : NULL;
    const char *const paths[] = {rooted, module->path, beside};
    g_autoptr(GError) cause = NULL;
    struct binary *binary = try_named(profile, module, options);

    for (gsize i = 0; !binary && i < G_N_ELEMENTS(paths); i++) {
        binary = paths[i] ? binary_open(paths[i], options->sysroot, cause ? NULL : &cause) : NULL;
        if (binary && !matches(module, binary, paths[i] == rooted)) {
            g_clear_error(&cause);
            (void)FAIL(&cause, "%s was rebuilt or replaced after the recording", paths[i]);
            binary = NULL;
        }
    }
    binary = binary ?: binary_open_by_build_id(module, options->sysroot);
    if (binary && matches(module, binary, true))
        return binary;
    warn_of_loss(profile, module, cause ? cause->message : module->path);
    return NULL;
}
