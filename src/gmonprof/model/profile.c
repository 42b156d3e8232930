#include "model/profile.h"

#include "model/text.h"

#include <string.h>

static void free_process(gpointer data)
{
    struct process *process = data;

    g_ptr_array_unref(process->problems);
    g_array_unref(process->timeline.events);
    g_array_unref(process->timeline.passes);
    g_array_unref(process->lengths);
    g_array_unref(process->ancestors);
    g_free(process);
}

static void free_module(gpointer data)
{
    struct module *module = data;

    g_hash_table_unref(module->sites);
    names_clear(&module->names);
    g_free(module->record);
    g_free(module);
}

static void free_site(gpointer data)
{
    g_free(((struct site *)data)->locations);
    g_free(data);
}

static guint hash_location(gconstpointer key)
{
    const struct location *location = key;

    return (location->function->id * 1000003U + location->line) ^ g_direct_hash(location->file);
}

static gboolean locations_are_equal(gconstpointer first, gconstpointer second)
{
    const struct location *a = first;
    const struct location *b = second;

    return a->function == b->function && a->line == b->line && a->file == b->file;
}

static guint hash_wait(gconstpointer key)
{
    return g_int64_hash(&((const struct wait *)key)->address) ^ ((const struct wait *)key)->kind;
}

static gboolean waits_are_equal(gconstpointer first, gconstpointer second)
{
    const struct wait *a = first;
    const struct wait *b = second;

    return a->kind == b->kind && a->module == b->module && a->address == b->address;
}

static struct site *add_site(struct profile *profile, struct site facts)
{
    facts.id = profile->sites->len;
    struct site *site = g_memdup2(&facts, sizeof facts);
    g_ptr_array_add(profile->sites, site);
    return site;
}

struct profile *profile_new(void)
{
    struct profile *profile = g_new(struct profile, 1);

    *profile = (struct profile){
        .processes = g_ptr_array_new_with_free_func(free_process),
        .threads = g_ptr_array_new_with_free_func(g_free),
        .modules = g_ptr_array_new_with_free_func(free_module),
        .sites = g_ptr_array_new_with_free_func(free_site),
        .functions = g_ptr_array_new_with_free_func(g_free),
        .nodes = g_array_new(false, false, sizeof(struct node)),
        .calls = g_array_new(false, false, sizeof(struct call)),
        .ranges = g_array_new(false, false, sizeof(struct call)),
        .branches = g_array_new(false, false, sizeof(struct call)),
        .timings = g_array_new(false, false, sizeof(struct timing)),
        .warnings = g_ptr_array_new(),
        .strings = g_string_chunk_new(1 << 14),
        .modules_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .functions_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .locations = g_hash_table_new_full(hash_location, locations_are_equal, g_free, NULL),
        .waits = g_hash_table_new_full(hash_wait, waits_are_equal, g_free, NULL),
    };
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        add_site(profile, (struct site){.kind = kind});
    return profile;
}

void profile_free(struct profile *profile)
{
    g_ptr_array_unref(profile->processes);
    g_ptr_array_unref(profile->threads);
    g_ptr_array_unref(profile->modules);
    g_ptr_array_unref(profile->sites);
    g_ptr_array_unref(profile->functions);
    g_array_unref(profile->nodes);
    g_array_unref(profile->calls);
    g_array_unref(profile->ranges);
    g_array_unref(profile->branches);
    g_array_unref(profile->timings);
    g_ptr_array_unref(profile->warnings);
    g_string_chunk_free(profile->strings);
    g_hash_table_unref(profile->modules_by_key);
    g_hash_table_unref(profile->functions_by_key);
    g_hash_table_unref(profile->locations);
    g_hash_table_unref(profile->waits);
    g_free(profile);
}

const char *profile_keep(struct profile *profile, const char *bytes)
{
    return g_string_chunk_insert_const(profile->strings, bytes);
}

G_GNUC_PRINTF(2, 0)
static const char *keep_formatted(struct profile *profile, const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = text_make_safe(raw);

    return profile_keep(profile, safe);
}

const char *profile_text(struct profile *profile, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = keep_formatted(profile, format, arguments);
    va_end(arguments);
    return text;
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(profile->warnings, (gpointer)keep_formatted(profile, format, arguments));
    va_end(arguments);
}

struct process *profile_add_process(struct profile *profile, const struct gmon_header *header,
                                    const char *file)
{
    struct process *process = g_new(struct process, 1);

    *process =
        (struct process){.header = *header,
                         .file = profile_keep(profile, file),
                         .command = "",
                         .host = "",
                         .label = "",
                         .wait_status = UNKNOWN_STATUS,
                         .problems = g_ptr_array_new(),
                         .timeline.events = g_array_new(false, false, sizeof(struct event)),
                         .timeline.passes = g_array_new(false, false, sizeof(struct pass)),
                         .lengths = g_array_new(false, false, sizeof(struct length_count)),
                         .ancestors = g_array_new(false, false, sizeof(struct gmon_ancestor)),
                         .is_selected = true};
    g_ptr_array_add(profile->processes, process);
    return process;
}

void profile_label_process(struct profile *profile, struct process *process)
{
    /* A process names its program only once it has a sample. */
    g_autofree char *word = g_strndup(process->command, strcspn(process->command, " "));
    g_autofree char *name = g_path_get_basename(word[0] ? word : "process");
    g_autoptr(GString) label = g_string_new(process->program ? process->program->name : name);

    if (process->header.pid)
        g_string_append_printf(label, " %u", process->header.pid);
    if (process->header.rank)
        g_string_append_printf(label, " (rank %u)", process->header.rank - 1);
    process->label = profile_keep(profile, label->str);
}

guint32 profile_add_thread(struct profile *profile, struct process *process, guint32 id,
                           const char *name)
{
    struct thread *thread = g_new(struct thread, 1);

    *thread = (struct thread){.process = process,
                              .id = id,
                              .count = 1,
                              .name = profile_text(profile, "%s", name),
                              .is_selected = true};
    thread->label = id ? profile_text(profile, "%s %u", name, id) : thread->name;
    g_ptr_array_add(profile->threads, thread);
    return profile->threads->len - 1;
}

guint32 profile_find_thread(struct profile *profile, struct process *process, guint32 id,
                            const char *name)
{
    const char *kept = profile_text(profile, "%s", name);

    for (guint32 i = profile->threads->len; i-- > 0;) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);
        if (thread->process != process)
            break;
        if (thread->id == id && thread->name == kept)
            return i;
    }
    return profile_add_thread(profile, process, id, name);
}

guint32 profile_add_node(struct profile *profile, struct node node)
{
    g_array_append_val(profile->nodes, node);
    return profile->nodes->len - 1;
}

static struct module *add_module(struct profile *profile, const struct process *process,
                                 const char *path)
{
    struct module *module = g_new(struct module, 1);
    g_autofree char *name = g_path_get_basename(path);

    *module = (struct module){.id = profile->modules->len,
                              .path = profile_keep(profile, path),
                              .name = profile_text(profile, "%s", name),
                              .build_id = "",
                              .first_user = process,
                              .sites = g_hash_table_new(g_int64_hash, g_int64_equal)};
    g_ptr_array_add(profile->modules, module);
    return module;
}

struct module *profile_module(struct profile *profile, const struct process *process,
                              const struct gmon_module *record)
{
    g_autofree char *build_id = text_hex(record->build_id, record->build_id_size);
    g_autofree char *key =
        g_strdup_printf("%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s", build_id,
                        record->file_size, record->file_time, record->path);
    struct module *module = g_hash_table_lookup(profile->modules_by_key, key);

    if (!module) {
        module = add_module(profile, process, record->path);
        module->build_id = profile_keep(profile, build_id);
        module->record = g_memdup2(record, sizeof *record + record->path_size + record->image_size);
        g_hash_table_insert(profile->modules_by_key, g_steal_pointer(&key), module);
    }
    return module;
}

struct module *profile_generated_module(struct profile *profile, struct process *process)
{
    if (!process->generated)
        process->generated = add_module(profile, process, "[generated]");
    return process->generated;
}

struct site *profile_site(struct profile *profile, struct module *module, guint64 address)
{
    struct site *site = g_hash_table_lookup(module->sites, &address);

    if (!site) {
        site = add_site(profile, (struct site){.address = address, .module = module});
        g_hash_table_add(module->sites, site);
    }
    return site;
}

/* Modules count by name, so that processes and builds share their functions. */
struct function *profile_function(struct profile *profile, const struct function *facts,
                                  const char *scope)
{
    g_autofree char *key = g_strjoin("\n", facts->name, module_name_of(facts), scope, NULL);
    struct function *function = g_hash_table_lookup(profile->functions_by_key, key);

    if (!function) {
        function = g_memdup2(facts, sizeof *facts);
        function->id = profile->functions->len;
        g_ptr_array_add(profile->functions, function);
        g_hash_table_insert(profile->functions_by_key, g_steal_pointer(&key), function);
    }
    return function;
}

const struct location *profile_location(struct profile *profile, struct location location)
{
    struct location *kept = g_hash_table_lookup(profile->locations, &location);

    if (!kept) {
        kept = g_memdup2(&location, sizeof location);
        g_hash_table_add(profile->locations, kept);
    }
    return kept;
}

const struct wait *profile_wait(struct profile *profile, struct wait wait)
{
    struct wait *kept = g_hash_table_lookup(profile->waits, &wait);

    if (!kept) {
        kept = g_memdup2(&wait, sizeof wait);
        g_hash_table_add(profile->waits, kept);
    }
    return kept;
}

struct site *profile_trace_site(struct profile *profile, const char *name, const char *file,
                                guint line)
{
    const char *text = profile_text(profile, "%s", name);
    const struct function facts = {.name = text,
                                   .bare_name = text,
                                   .symbol = text,
                                   .file = profile_keep(profile, file),
                                   .line = line};
    g_autofree char *scope = g_strdup_printf("%s:%u", file, line);
    const struct location *location = profile_location(
        profile, (struct location){profile_function(profile, &facts, scope), facts.file, line});

    return add_site(profile, (struct site){.locations = g_memdup2(&location, sizeof location),
                                           .location_count = 1});
}
