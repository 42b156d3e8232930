#include "input/log_reader.h"

#include "conventions.h"
#include "input/recording_reader.h"

#include <string.h>
#include <zlib.h>

enum {
    LONGEST_LINE = 160,
    MOST_LINES_NAMED = 5,
    MOST_WORDS = (1 << 28) / sizeof(guint32), /* in all; a port uses no larger buffer */
    MAGIC_WORD = 'G' << 24 | 'M' << 16 | 'O' << 8 | 'N',
};

struct reader {
    struct profile *profile;
    const char *file;
    GPtrArray *dumps; /* of GArray of words; one for each flush or stop */
    GArray *words;    /* the last of them, or null if its start was lost */
    gsize words_in_all;
    guint line;
    guint troubles;
    guint first_trouble;
    bool is_after_damage;
};

static void complain(struct reader *reader, const char *trouble)
{
    reader->first_trouble = reader->first_trouble ?: reader->line;
    if (++reader->troubles <= MOST_LINES_NAMED)
        profile_warn(reader->profile, "%s:%u: %s; showing the rest", reader->file, reader->line,
                     trouble);
    reader->is_after_damage = true;
}

/* The fields after the mark, or null if they do not match their checksum. */
static char **check_fields(const char *text)
{
    const char *end = memchr(text, ';', strnlen(text, LONGEST_LINE));
    g_autofree char *lower = end ? g_ascii_strdown(text, end - text) : NULL;
    g_auto(GStrv) pieces = lower ? g_strsplit_set(lower, " \t", -1) : NULL;
    g_autoptr(GString) clean = g_string_new("");
    guint64 crc = 0;

    for (char **piece = pieces; piece && *piece; piece++) {
        if (**piece == '*')
            return g_ascii_string_to_unsigned(*piece + 1, 16, 0, G_MAXUINT32, &crc, NULL) &&
                           crc == crc32(0, (const Bytef *)clean->str, (uInt)clean->len) &&
                           clean->len > strlen(GMON_TEXT_MARK)
                       ? g_strsplit(clean->str + strlen(GMON_TEXT_MARK " "), " ", -1)
                       : NULL;
        if (**piece)
            g_string_append_printf(clean, "%s%s", clean->len ? " " : "", *piece);
    }
    return NULL;
}

static bool grow_to(struct reader *reader, guint64 length)
{
    if (length - reader->words->len > MOST_WORDS - reader->words_in_all) {
        complain(reader, "the profiles in this log come to more than 256 MiB");
        reader->words = NULL;
        return false;
    }
    reader->words_in_all += length - reader->words->len;
    g_array_set_size(reader->words, (guint)length);
    return true;
}

static void read_fields(struct reader *reader, char **fields)
{
    guint64 offset = (guint32)g_ascii_strtoull(*fields, NULL, 16);

    if (!offset) {
        reader->words = g_array_new(false, true, sizeof(guint32));
        g_ptr_array_add(reader->dumps, reader->words);
    } else if (!reader->words || offset < reader->words->len) {
        if (!reader->is_after_damage)
            complain(reader,
                     "this line of a profile is repeated, or the profile's start is missing");
        return;
    } else if (offset > reader->words->len && !reader->is_after_damage) {
        complain(reader, "a line of the profile is missing before this one");
    }
    reader->is_after_damage = false;
    for (bool has_room = grow_to(reader, offset); has_room && *++fields;) {
        guint32 value = (guint32)g_ascii_strtoull(*fields, NULL, 16);
        bool is_zeros = **fields == '+';
        has_room = grow_to(reader, (guint64)reader->words->len + (is_zeros ? value : 1));
        if (has_room && !is_zeros)
            g_array_index(reader->words, guint32, reader->words->len - 1) = value;
    }
}

/* A line whose mark is damaged shows as a missing one. */
static void read_line(struct reader *reader, const char *line)
{
    const char *mark = strcasestr(line, GMON_TEXT_MARK);

    reader->line++;
    for (; mark; mark = strcasestr(mark + 1, GMON_TEXT_MARK)) {
        if (!g_ascii_isspace(mark[strlen(GMON_TEXT_MARK)]))
            continue;
        g_auto(GStrv) fields = check_fields(mark);
        if (fields)
            read_fields(reader, fields);
        else
            complain(reader, "this line of the profile is damaged");
    }
}

/* NUL bytes are noise on a serial line, and are all that sets UTF-16 apart in these lines. */
static void read_lines(struct reader *reader, const guint8 *bytes, gsize size)
{
    g_autoptr(GString) line = g_string_new("");

    for (gsize i = 0; i <= size; i++) {
        if (i == size || bytes[i] == '\n') {
            read_line(reader, line->str);
            g_string_truncate(line, 0);
        } else if (bytes[i]) {
            g_string_append_c(line, (char)bytes[i]);
        }
    }
}

/* A probe's raw capture of SWO is the ITM's packets. This takes the bytes of its first port. */
static GByteArray *unpack_itm(const guint8 *bytes, gsize size)
{
    static const char packed_mark[] = "\1@\1g\1m\1o\1n";
    const guint8 *end = bytes + size;
    const guint8 *at = memmem(bytes, size, packed_mark, strlen(packed_mark));
    GByteArray *text = at ? g_byte_array_new() : NULL;

    while (at && at < end) {
        guint8 head = *at++;
        guint length = (guint)MIN((1 << (head & 3)) / 2, end - at);
        if (head < 4)
            g_byte_array_append(text, at, length);
        at += length;
        /* One with no size, such as a timestamp, goes on while the top bit is set. */
        for (bool goes_on = !(head & 3) && head > 0x80; goes_on && at < end;)
            goes_on = *at++ & 0x80;
    }
    return text;
}

struct part {
    const GArray *words;
    guint32 profile;
};

/* A program that starts again, or writes one profile again, outdates what has that number or a
 * later one. Returns how many profiles were. */
static guint drop_outdated(GArray *parts, guint32 number)
{
    guint dropped = 0;

    for (guint32 last = 0; parts->len; g_array_set_size(parts, parts->len - 1)) {
        guint32 profile = g_array_index(parts, struct part, parts->len - 1).profile;
        if (profile < number)
            break;
        dropped += profile != last;
        last = profile;
    }
    return dropped;
}

static void restore_bytes(GArray *words)
{
    bool is_big_endian = words->len && g_array_index(words, guint32, 0) == MAGIC_WORD;

    for (guint32 *word = (void *)words->data, *end = word + words->len; word < end; word++)
        *word = is_big_endian ? GUINT32_TO_BE(*word) : GUINT32_TO_LE(*word);
}

static GByteArray *join_dumps(struct reader *reader)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct part));
    GByteArray *joined = g_byte_array_new();
    struct gmon_header header;
    guint outdated = 0;

    for (guint i = 0; i < reader->dumps->len; i++) {
        GArray *words = g_ptr_array_index(reader->dumps, i);
        restore_bytes(words);
        if (!recording_parse_header(words->data, words->len * sizeof(guint32), "", &header, NULL))
            continue;
        outdated += header.image_id ? 0 : drop_outdated(parts, header.pid);
        /* One that lost its last lines must not run into the next. */
        if (i + 1 < reader->dumps->len && header.used / sizeof(guint32) > words->len) {
            profile_warn(reader->profile, "%s: part %u of the profile lacks its last lines",
                         reader->file, header.image_id + 1);
            reader->words = words;
            if (!grow_to(reader, header.used / sizeof(guint32)))
                continue;
        }
        g_array_append_vals(parts, &(struct part){words, header.pid}, 1);
    }
    for (guint i = 0; i < parts->len; i++) {
        const GArray *words = g_array_index(parts, struct part, i).words;
        g_byte_array_append(joined, (const guint8 *)words->data, words->len * sizeof(guint32));
    }
    if (outdated)
        profile_warn(reader->profile, "%s: leaving out %u profile%s from before the last run",
                     reader->file, outdated, outdated == 1 ? "" : "s");
    return joined;
}

static void append_raw(GByteArray *found, const guint8 *bytes, gsize size)
{
    const guint8 *end = bytes + size;
    struct gmon_header header;

    for (const guint8 *at = bytes;
         (at = memmem(at, (gsize)(end - at), GMON_MAGIC, GMON_MAGIC_SIZE));) {
        bool is_ours = recording_parse_header(at, (gsize)(end - at), "", &header, NULL) &&
                       header.clock == GMON_CLOCK_INTERRUPT;
        gsize length = is_ours ? MIN(header.used, (gsize)(end - at)) : GMON_MAGIC_SIZE;
        if (is_ours)
            g_byte_array_append(found, at, (guint)length);
        at += length;
    }
}

GByteArray *log_extract(struct profile *profile, const guint8 *bytes, gsize size, const char *file,
                        GError **error)
{
    g_autoptr(GPtrArray) dumps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    struct reader reader = {.profile = profile, .file = file, .dumps = dumps};
    g_autoptr(GByteArray) from_swo = unpack_itm(bytes, size);

    read_lines(&reader, from_swo ? from_swo->data : bytes, from_swo ? from_swo->len : size);
    g_autoptr(GByteArray) found = join_dumps(&reader);
    if (!found->len)
        append_raw(found, bytes, size);
    if (found->len)
        return g_steal_pointer(&found);
    if (reader.troubles)
        (void)FAIL(
            error,
            "%s:%u: the profile is damaged or missing lines at its start, and cannot be read", file,
            reader.first_trouble);
    else if (dumps->len)
        (void)FAIL(error, "%s: the profile in this log is cut short inside its header", file);
    else
        (void)FAIL(error,
                   "%s: not a recording (gmon.rec) or a gmon.out file, and has no " GMON_TEXT_MARK
                   " lines",
                   file);
    return NULL;
}
