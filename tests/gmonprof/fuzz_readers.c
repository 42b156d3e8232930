/* A libFuzzer target for the readers, and for the model that is built from what they read.
 * With FUZZ_PROGRAMS, a list of ELF files split by colons, input is a gmon.out for each of them.
 * FUZZ_PORT_PROGRAM is the ELF file for a port's recordings. With FUZZ_NAMES, input is the text of
 * stored names. */
#include "input/gmon_reader.h"
#include "input/log_reader.h"
#include "input/recording_reader.h"
#include "model/idle.h"
#include "model/names_format.h"
#include "model/rebuild.h"
#include "model/slices.h"
#include "model/slow_passes.h"
#include "model/spikes.h"
#include "model/summary.h"
#include "model/timeline.h"
#include "model/timings.h"
#include "model/totals.h"
#include "model/tree.h"
#include "model/waits.h"
#include "moments.h"
#include "recording.h"

#include <stdlib.h>
#include <zlib.h>

int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size);

/* In place of symbolize, which would open whatever paths the input names. */
static void name_sites(struct profile *profile)
{
    for (guint i = 0; i < profile->sites->len; i++) {
        struct site *site = profile_site_at(profile, i);
        const struct function facts = {.name = site->address % 2 ? "odd" : "even",
                                       .bare_name = "bare",
                                       .symbol = "symbol",
                                       .module = site->module};

        if (site->location_count) /* a trace comes with its name */
            continue;
        site->location_count = 1;
        site->locations = g_new(const struct location *, 1);
        site->locations[0] = profile_location(
            profile, (struct location){.function = profile_function(profile, &facts, "")});
    }
}

static void exercise(struct profile *profile)
{
    name_sites(profile);
    const struct summary summary = summary_of(profile);

    g_strfreev(summary_describe(&summary));
    g_ptr_array_unref(totals_by(profile, BY_FUNCTION));
    tree_free(tree_of(profile, TREE_BY_THREAD, 0));
}

/* Or no changed moment would be read. */
static void mend_checks(GByteArray *bytes)
{
    struct gmon_header header;

    if (!recording_parse_header(bytes->data, bytes->len, "input", &header, NULL))
        return;
    for (guint kind = GMON_CHUNK_RECENT_MOMENTS; kind <= GMON_CHUNK_OLDER_MOMENTS; kind++)
        GMON_FOR_EACH_ENTRY (struct gmon_moment, moment, kind, (void *)bytes->data,
                             header.big_endian ? 0 : MIN(header.used, bytes->len))
            moment->check = gmon_moment_check(moment);
}

static void exercise_timeline(struct profile *profile)
{
    g_autoptr(Paths) paths = paths_of(profile);
    const struct excerpt excerpt = {.from = profile->shown.to / 3};

    waits_refine(profile);
    g_array_unref(spikes_find(profile, paths));
    g_array_unref(slices_of(profile, 0, profile->shown.to, profile->shown.to / 8 + 1));
    profile->shown.block = excerpt_find_block(profile, "frame", NULL);
    g_array_unref(slow_passes_find(profile, paths, &excerpt, 3).slowest);
    excerpt_take(&excerpt, profile);
    idle_fold_threads(profile);
    g_array_unref(timings_joined(profile));
}

static void read_recording(const guint8 *bytes, size_t size)
{
    g_autoptr(Profile) profile = profile_new();
    const struct symbol_options symbols = {.program = getenv("FUZZ_PORT_PROGRAM")};
    const struct recording_source source = {"input", &symbols, false};
    g_autoptr(GByteArray) found = size && *bytes != GMON_MAGIC[0]
                                      ? log_extract(profile, bytes, size, source.file, NULL)
                                      : g_byte_array_new_take(g_memdup2(bytes, size), size);

    if (!found)
        return;
    mend_checks(found);
    profile->wants_timeline = true;
    if (!recording_parse(profile, found->data, found->len, &source, NULL))
        return;
    timeline_align(profile);
    exercise(profile);
    g_bytes_unref(rebuild_processes(profile, NULL));
    exercise_timeline(profile);
}

static void read_gmon_out(const guint8 *bytes, size_t size, const char *path)
{
    g_autoptr(Profile) profile = profile_new();
    struct binary *program = binary_open(path, NULL, NULL);

    if (!program)
        abort();
    if (gmon_looks_like(bytes, size) && gmon_parse(profile, bytes, size, "input", program, NULL))
        exercise(profile);
}

/* Packed here, since a change to packed bytes only fails their checksum. */
static void read_names(const guint8 *text, size_t size)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1);
    g_auto(Names) names = {0};
    uLongf packed_size = compressBound(size);
    g_autofree guint32 *packed = g_malloc(sizeof *packed + packed_size);

    *packed = GUINT32_TO_LE((guint32)size);
    compress((Bytef *)(packed + 1), &packed_size, text, size);
    names_unpack(&names, strings, packed, sizeof *packed + packed_size);
    g_autoptr(GByteArray) again = names_pack(&names);
    if (again && !names_unpack(&names, strings, again->data, again->len))
        abort();
}

int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size)
{
    g_auto(GStrv) programs = g_strsplit(g_getenv("FUZZ_PROGRAMS") ?: "", ":", -1);

    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    if (getenv("FUZZ_NAMES"))
        read_names(bytes, size);
    else if (!programs[0])
        read_recording(bytes, size);
    for (guint i = 0; programs[i]; i++)
        read_gmon_out(bytes, size, programs[i]);
    return 0;
}
