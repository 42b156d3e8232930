#include "input/port_parts.h"

#include "conventions.h"
#include "recording.h"

#include <string.h>

static bool has_landmark_at(struct binary *program, guint64 address)
{
    const struct range *symbol = binary_find_symbol(program, address);

    return symbol && symbol->start == address && !strcmp(symbol->value, GMON_LANDMARK);
}

bool port_find_program(const struct gmon_header *header, guint32 size,
                       const struct recording_source *source, struct binary **program,
                       GError **error)
{
    const struct gmon_module *module = (const void *)gmon_chunk_next(header, size, NULL);
    const struct symbol_options *options = source->symbols;

    /* One that gmonprof has merged starts with notes, and names its program. */
    if (header->clock != GMON_CLOCK_INTERRUPT || !module || module->chunk.kind == GMON_CHUNK_NOTE)
        return true;
    if (!options->program)
        return FAIL(error, "%s: a port's profile does not name its program; pass --exe PROGRAM.elf",
                    source->file);
    if (!(*program = binary_open(options->program, options->sysroot, error)))
        return false;
    if (module->chunk.kind != GMON_CHUNK_MODULE || module->chunk.size <= sizeof *module ||
        !module->entry)
        return FAIL(error, "%s: the profile is damaged at its start", source->file);
    return has_landmark_at(*program, module->entry) ||
           FAIL(error, "%s is stripped, or is not the build that wrote %s", options->program,
                source->file);
}

struct process *port_find_process(struct profile *profile, const struct gmon_header *header,
                                  const char *file)
{
    GPtrArray *all = profile->processes;
    struct process *process = all->len ? g_ptr_array_index(all, all->len - 1) : NULL;

    /* In a copy of memory, the timings do not yet have the profile's number. */
    if (process && header->image_id && process->parts && !strcmp(process->file, file) &&
        (header->pid == process->header.pid || !header->pid)) {
        process->header.estimated_weight += header->estimated_weight;
        process->header.dropped_weight += header->dropped_weight;
        process->header.dropped_samples += header->dropped_samples;
        process->header.dropped_calls += header->dropped_calls;
        process->header.finished = header->finished;
        process->header.first_tick_place |= header->first_tick_place;
    } else {
        process = profile_add_process(profile, header, file);
    }
    if (header->pid && header->image_id > process->parts)
        profile_warn(profile, "%s: part %u of the profile is missing; showing the rest", file,
                     process->parts + 1);
    process->parts = header->image_id + 1;
    return process;
}
