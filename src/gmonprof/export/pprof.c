/* The gzipped protocol buffer of pprof's profile.proto, whose field numbers these are. */
#include "export/exports.h"
#include "model/stacks.h"
#include "model/summary.h"
#include "model/text.h"
#include "model/timings.h"

#include <string.h>
#include <zlib.h>

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
    PROFILE_DEFAULT_TYPE
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_INLINES = 10
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };
enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };
enum { GZIP_WINDOW = 15 + 16, DEFAULT_MEMORY = 8, BLOCK_SIZE = 1 << 16 };

enum {
    VALUE_SAMPLES,
    VALUE_TIME,
    VALUE_CALLS,
    VALUE_TIMED_CALLS,
    VALUE_TIMED_SELF,
    VALUE_TIMED_TOTAL,
    VALUES
};

struct encoder {
    FILE *out;
    z_stream stream;
    GHashTable *strings;
    GHashTable *functions; /* pprof has one for each of a function's files */
    GByteArray *top;       /* fields of the profile, then two levels of message */
    GByteArray *message;
    GByteArray *inner;
    guint value_count;
};

static void put_varint(GByteArray *to, guint64 value)
{
    do {
        guint8 byte = (guint8)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        g_byte_array_append(to, &byte, 1);
    } while (value >>= 7);
}

static void put_number(GByteArray *to, guint field, guint64 value)
{
    put_varint(to, field << 3 | WIRE_VARINT);
    put_varint(to, value);
}

static void put_bytes(GByteArray *to, guint field, const void *bytes, gsize size)
{
    put_varint(to, field << 3 | WIRE_BYTES);
    put_varint(to, size);
    g_byte_array_append(to, bytes, (guint)size);
}

/* Empties `message`. */
static void put_message(GByteArray *to, guint field, GByteArray *message)
{
    put_bytes(to, field, message->data, message->len);
    g_byte_array_set_size(message, 0);
}

static void put_text(struct encoder *encoder, GByteArray *to, guint field, const char *text)
{
    gpointer index = NULL;

    if (!g_hash_table_lookup_extended(encoder->strings, text, NULL, &index)) {
        g_autofree char *safe = text_make_safe(text);
        index = GUINT_TO_POINTER(g_hash_table_size(encoder->strings));
        g_hash_table_insert(encoder->strings, g_strdup(text), index);
        put_bytes(encoder->top, PROFILE_STRING, safe, strlen(safe));
    }
    put_number(to, field, GPOINTER_TO_UINT(index));
}

static void compress_top(struct encoder *encoder, int flush)
{
    guint8 block[BLOCK_SIZE];

    encoder->stream.next_in = encoder->top->data;
    encoder->stream.avail_in = encoder->top->len;
    do {
        encoder->stream.next_out = block;
        encoder->stream.avail_out = sizeof block;
        deflate(&encoder->stream, flush);
        fwrite(block, 1, sizeof block - encoder->stream.avail_out, encoder->out);
    } while (!encoder->stream.avail_out);
    g_byte_array_set_size(encoder->top, 0);
}

static void put_type(struct encoder *encoder, guint field, const char *name, const char *unit)
{
    put_text(encoder, encoder->message, TYPE_NAME, name);
    put_text(encoder, encoder->message, TYPE_UNIT, unit);
    put_message(encoder->top, field, encoder->message);
}

static void put_heading(struct encoder *encoder, const struct profile *profile)
{
    const struct summary summary = summary_of(profile);
    const struct gmon_header *header = &summary.main_process->header;
    const char *type = summary.counts_instructions ? "instructions"
                       : summary.is_wall_time      ? "wall"
                                                   : "cpu";
    const char *unit = summary.counts_instructions ? "count" : "nanoseconds";
    g_auto(GStrv) sentences = summary_describe(&summary);

    put_text(encoder, encoder->top, PROFILE_DEFAULT_TYPE, ""); /* string 0 must be empty */
    put_type(encoder, PROFILE_SAMPLE_TYPE, "samples", "count");
    put_type(encoder, PROFILE_SAMPLE_TYPE, type, unit);
    if (encoder->value_count > VALUE_CALLS)
        put_type(encoder, PROFILE_SAMPLE_TYPE, "calls", "count");
    if (encoder->value_count == VALUES) {
        put_type(encoder, PROFILE_SAMPLE_TYPE, "timed_calls", "count");
        put_type(encoder, PROFILE_SAMPLE_TYPE, "timed_self", "nanoseconds");
        put_type(encoder, PROFILE_SAMPLE_TYPE, "timed_total", "nanoseconds");
    }
    put_text(encoder, encoder->top, PROFILE_DEFAULT_TYPE, type);
    put_type(encoder, PROFILE_PERIOD_TYPE, type, unit);
    put_number(encoder->top, PROFILE_PERIOD, summary.counts_instructions ? MAX(summary.weight / (summary.samples ?: summary.weight ?: 1), 1) : (guint64)NS_PER_SECOND / MAX(header->rate, 1));
    put_number(encoder->top, PROFILE_TIME, header->start_time);
    for (guint i = 0; sentences[i]; i++)
        put_text(encoder, encoder->top, PROFILE_COMMENT, sentences[i]);
}

static void put_mapping(struct encoder *encoder, const struct module *module)
{
    put_number(encoder->message, MAPPING_ID, module->id + 1);
    put_number(encoder->message, MAPPING_LIMIT, G_MAXUINT64);
    put_text(encoder, encoder->message, MAPPING_FILE, module->path);
    put_text(encoder, encoder->message, MAPPING_BUILD_ID, module->build_id);
    for (guint field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        put_number(encoder->message, field, true);
    put_message(encoder->top, PROFILE_MAPPING, encoder->message);
}

static guint find_function(struct encoder *encoder, const struct location *location)
{
    const struct function *function = location->function;
    g_autofree char *key = g_strdup_printf("%u %s", function->id, location->file ?: "");
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(encoder->functions, key));

    if (id)
        return id;
    id = g_hash_table_size(encoder->functions) + 1;
    g_hash_table_insert(encoder->functions, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    put_number(encoder->inner, FUNCTION_ID, id);
    put_text(encoder, encoder->inner, FUNCTION_NAME, function->bare_name);
    put_text(encoder, encoder->inner, FUNCTION_SYMBOL, function->symbol);
    put_text(encoder, encoder->inner, FUNCTION_FILE, location->file ?: "");
    put_number(encoder->inner, FUNCTION_LINE, function->line);
    put_message(encoder->top, PROFILE_FUNCTION, encoder->inner);
    return id;
}

static void put_location(struct encoder *encoder, const struct site *site)
{
    put_number(encoder->message, LOCATION_ID, site->id + 1);
    put_number(encoder->message, LOCATION_MAPPING, site->module ? site->module->id + 1 : 0);
    put_number(encoder->message, LOCATION_ADDRESS, site->address);
    for (guint i = site->location_count; i-- > 0;) {
        guint function = find_function(encoder, site->locations[i]);
        put_number(encoder->inner, LINE_FUNCTION, function);
        put_number(encoder->inner, LINE_NUMBER, site->locations[i]->line);
        put_message(encoder->message, LOCATION_LINE, encoder->inner);
    }
    put_message(encoder->top, PROFILE_LOCATION, encoder->message);
}

static void put_label(struct encoder *encoder, const char *key, const char *text)
{
    put_text(encoder, encoder->inner, LABEL_KEY, key);
    put_text(encoder, encoder->inner, LABEL_TEXT, text);
    put_message(encoder->message, SAMPLE_LABEL, encoder->inner);
}

static void put_sample(struct encoder *encoder, const struct site *const *sites, guint count,
                       const guint64 values[VALUES], const struct process *process)
{
    for (guint i = 0; i < count; i++)
        put_varint(encoder->inner, sites[i]->id + 1);
    put_message(encoder->message, SAMPLE_LOCATIONS, encoder->inner);
    for (guint i = 0; i < encoder->value_count; i++)
        put_number(encoder->message, SAMPLE_VALUES, values[i]);
    put_label(encoder, "process", process->label);
    put_message(encoder->top, PROFILE_SAMPLE, encoder->message);
    if (encoder->top->len > BLOCK_SIZE)
        compress_top(encoder, Z_NO_FLUSH);
}

static void put_stack(const struct stack *stack, void *context)
{
    if (stack->thread->name[0])
        put_label(context, "thread", stack->thread->name);
    put_sample(context, stack->sites, stack->site_count,
               (const guint64[VALUES]){stack->node->samples, stack->node->weight},
               stack->thread->process);
}

bool export_pprof(struct profile *profile, FILE *out, GError **error)
{
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GByteArray) top = g_byte_array_new();
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_autoptr(GByteArray) inner = g_byte_array_new();
    struct encoder encoder = {
        out,     {0},
        strings, functions,
        top,     message,
        inner,   profile->timings->len ? VALUES : VALUE_CALLS + (profile->calls->len > 0)};

    if (deflateInit2(&encoder.stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                     DEFAULT_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
        return FAIL(error, "out of memory");
    put_heading(&encoder, profile);
    for (guint i = 0; i < profile->modules->len; i++)
        put_mapping(&encoder, g_ptr_array_index(profile->modules, i));
    for (guint i = 0; i < profile->sites->len; i++)
        put_location(&encoder, profile_site_at(profile, i));
    stacks_visit(profile, put_stack, &encoder);
    for (guint i = 0; i < profile->calls->len; i++) {
        const struct call *call = &g_array_index(profile->calls, struct call, i);
        put_sample(&encoder, (const struct site *const[]){call->to, call->from}, 2,
                   (const guint64[VALUES]){[VALUE_CALLS] = call->count}, call->process);
    }
    for (guint i = 0; i < profile->timings->len; i++) {
        const struct timing *timing = &g_array_index(profile->timings, struct timing, i);
        put_label(&encoder, "timed", timing_kind_name(timing));
        put_sample(&encoder, &timing->site, 1,
                   (const guint64[VALUES]){
                       [VALUE_TIMED_CALLS] = timing->calls, timing->self, timing->total},
                   timing->process);
    }
    compress_top(&encoder, Z_FINISH);
    deflateEnd(&encoder.stream);
    return true;
}
