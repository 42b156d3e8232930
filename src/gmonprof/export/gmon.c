#include "export/exports.h"
#include "merge.h"
#include "model/rebuild.h"

void export_recording_as_gmon(const struct gmon_header *header, guint32 size, FILE *out)
{
    g_autofree void *scratch = g_malloc0(gmon_merge_scratch_size(size));

    gmon_merge(header, size, scratch, export_sink(out));
}

bool export_gmon(struct profile *profile, FILE *out, GError **error)
{
    const struct process *process =
        export_choose_process(profile, "--process picks another, and --format gprof covers all");
    g_autoptr(GBytes) bytes = process ? rebuild_program(profile, process->program, error) : NULL;

    if (!process)
        return FAIL(error, "the recording has no samples, so it does not name its program");
    if (!bytes)
        return false;
    gsize size = 0;
    const struct gmon_header *header = g_bytes_get_data(bytes, &size);
    export_recording_as_gmon(header, (guint32)size, out);
    return true;
}
