#include "output.h"

#define SUFFIX ".rec"

#ifndef GMON_PORT_PLAIN_ADDRESS
#define GMON_PORT_PLAIN_ADDRESS(pc) (pc)
#endif

enum { LONGEST_PATH = 200 };

/* gprof adds up records of one address, so they need no sorting and can be appended. */
static void write_bin(struct gmon_writer *writer, uint32_t address, uint32_t count)
{
    do {
        uint32_t part = count < UINT16_MAX ? count : UINT16_MAX;
        gmon_writer_range(writer, address & ~1U, 1, gmon_profiler.settings.rate);
        gmon_writer_number(writer, part, 2);
        count -= part;
    } while (count);
}

/* On most machines there is no telling a caller from a stale link register without symbols, so the
 * arcs are the counted calls alone. gprof wants at least one record of each kind. */
static void write_gnu_layout(struct gmon_writer *writer)
{
    const struct gmon_profiler *profiler = &gmon_profiler;

    if (!profiler->header->image_id) {
        gmon_writer_begin(writer, true);
        gmon_writer_arc(writer, 0, 0, 0);
    }
    write_bin(writer, (uint32_t)(uintptr_t)gmon_unattributed,
              (uint32_t)profiler->header->dropped_samples);
    for (uint32_t i = 0; i < profiler->sample_slots + profiler->call_slots; i++) {
        const struct gmon_hit *hit = gmon_port_fetch(i, 1);
        if (hit->count && i < profiler->sample_slots)
            write_bin(writer, GMON_PORT_PLAIN_ADDRESS(hit->to), hit->count >> GMON_HIT_THREAD_BITS);
        else if (hit->count)
            gmon_writer_arc(writer, gmon_hit_call_site(hit->from), gmon_hit_call_site(hit->to),
                            hit->count);
    }
#ifdef GMON_PORT_ADDS_OUTPUT
    gmon_port_add_arcs(writer);
#endif
}

void (*gmon_output_layout)(struct gmon_writer *writer);

static bool write_recordings(struct gmon_sink sink, const struct gmon_header *timings)
{
    const struct gmon_profiler *profiler = &gmon_profiler;
    uint32_t slots = profiler->sample_slots + profiler->call_slots;
    uint32_t step = gmon_port_far_size() ? 2 : slots;
    bool is_good = sink.write(sink.context, profiler->header, profiler->head_size);

    for (uint32_t i = 0; is_good && i < slots; i += step)
        is_good =
            sink.write(sink.context, gmon_port_fetch(i, step), step * sizeof(struct gmon_hit));
    return is_good && (!timings || sink.write(sink.context, timings, timings->used));
}

static bool write_to_file(void *context, const void *bytes, size_t size)
{
    (void)context;
    return gmon_profiler.settings.files->write(bytes, size);
}

static bool write_for_gprof(const struct gmon_files *files, const char *path, bool append)
{
    struct gmon_writer writer;

    if (!files->open(path, append))
        return false;
    gmon_writer_open(&writer, (struct gmon_sink){write_to_file, NULL}, gmon_profiler.header);
    if (gmon_output_layout && !append && gmon_profiler.header->finished)
        gmon_output_layout(&writer);
    else
        write_gnu_layout(&writer);
    bool is_good = gmon_writer_end(&writer);
    return files->close() && is_good;
}

__attribute__((noinline)) static bool open_recording(const struct gmon_files *files,
                                                     const char *path, bool append)
{
    char name[LONGEST_PATH + sizeof SUFFIX];
    size_t length = gmon_text_size(path) - 1;

    if (length > LONGEST_PATH)
        return false;
    gmon_copy(name, path, length);
    gmon_copy(name + length, SUFFIX, sizeof SUFFIX);
    return files->open(name, append);
}

int gmon_output(const char *path, const struct gmon_header *timings)
{
    const struct gmon_files *files = gmon_profiler.settings.files;
    bool append = gmon_profiler.header->image_id;
    struct gmon_text text;

    if (files && open_recording(files, path, append)) {
        bool is_good = write_recordings((struct gmon_sink){write_to_file, NULL}, timings);
        is_good = files->close() && is_good;
        return is_good && (files->has_one_file || write_for_gprof(files, path, append)) ? 0
                                                                                        : -GMON_EIO;
    }
    if (!gmon_profiler.settings.console)
        return -GMON_EIO;
    gmon_text_begin(&text);
    write_recordings((struct gmon_sink){gmon_text_write, &text}, timings);
    gmon_text_end(&text);
#ifdef GMON_PORT_ADDS_OUTPUT
    gmon_port_add_text();
#endif
    return 0;
}
