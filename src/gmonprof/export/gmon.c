#include "export/exports.h"
#include "merge.h"
#include "model/rebuild.h"

static bool write_bytes(void *out, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, out) == size;
}

struct gmon_sink export_sink(FILE *out)
{
    return (struct gmon_sink){write_bytes, out};
}

void export_recording_as_gmon(const struct gmon_header *header, guint32 size, FILE *out)
{
    g_autofree void *scratch = g_malloc0(gmon_merge_scratch_size(size));

    gmon_merge(header, size, scratch, export_sink(out));
}

/* A gmon.out is for one program, so it is for the one with the most time. */
static const struct process *choose_process(struct profile *profile)
{
    g_autofree guint64 *weights = g_new0(guint64, profile->modules->len);
    const struct process *chosen = NULL;
    bool has_others = false;

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct node *node = &g_array_index(profile->nodes, struct node, i);
        const struct module *program =
            ((struct thread *)g_ptr_array_index(profile->threads, node->thread))->process->program;
        if (program)
            weights[program->id] += node->weight;
    }
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = g_ptr_array_index(profile->processes, i);
        if (!process->program || !process->is_selected)
            continue;
        has_others |= chosen && chosen->program != process->program;
        if (!chosen || weights[process->program->id] > weights[chosen->program->id])
            chosen = process;
    }
    if (has_others)
        profile_warn(profile,
                     "several programs ran; this gmon.out is for %s. --process picks another, "
                     "and --format gprof covers all",
                     chosen->program->path);
    return chosen;
}

bool export_gmon(struct profile *profile, FILE *out, GError **error)
{
    const struct process *process = choose_process(profile);
    g_autoptr(GBytes) bytes = process ? rebuild_program(profile, process->program, error) : NULL;

    if (!process)
        return FAIL(error, "the recording has no samples, so it does not name its program");
    if (!bytes)
        return false;
    gsize size = 0;
    g_autofree struct gmon_header *header = g_bytes_unref_to_data(g_steal_pointer(&bytes), &size);
    header->big_endian = process->header.big_endian;
    export_recording_as_gmon(header, (guint32)size, out);
    return true;
}
