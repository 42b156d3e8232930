#include "model/names_format.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define HEX " %" G_GINT64_MODIFIER "x"

enum { LARGEST_TEXT = 256 << 20, GREATEST_RATIO = 1032 /* that zlib can reach */ };
enum { IS_EXTERNAL = 1, IS_CPLUSPLUS = 2, IS_FOLDED = 4 };
enum { STRING = 'S', FILE_FACTS = 'M', FRAME = 'F', CODE = 'C', LOCK = 'L', MOST_FIELDS = 6 };

struct packer {
    GString *text;
    GHashTable *numbers; /* of the strings so far */
};

static guint64 number_of(struct packer *packer, const char *string)
{
    guint number = string ? GPOINTER_TO_UINT(g_hash_table_lookup(packer->numbers, string)) : 0;

    if (string && !number) {
        number = g_hash_table_size(packer->numbers) + 1;
        g_hash_table_insert(packer->numbers, (gpointer)string, GUINT_TO_POINTER(number));
        g_string_append_c(packer->text, STRING);
        g_string_append_len(packer->text, string, (gssize)strlen(string) + 1);
    }
    return number;
}

static void put_record(struct packer *packer, char letter, const guint64 *fields, gsize count)
{
    g_string_append_c(packer->text, letter);
    while (count && !fields[count - 1])
        count--;
    for (gsize i = 0; i < count; i++)
        g_string_append_printf(packer->text, HEX, fields[i]);
    g_string_append_c(packer->text, '\0');
}

static void put_frame(struct packer *packer, const struct named_frame *frame)
{
    guint64 flags = (frame->is_external ? IS_EXTERNAL : 0U) |
                    (frame->is_cplusplus ? IS_CPLUSPLUS : 0U) | (frame->is_folded ? IS_FOLDED : 0U);
    const guint64 fields[] = {number_of(packer, frame->symbol),        flags,
                              number_of(packer, frame->declared_file), frame->declared_line,
                              number_of(packer, frame->file),          frame->line};

    put_record(packer, FRAME, fields, G_N_ELEMENTS(fields));
}

static int by_address(gconstpointer first, gconstpointer second)
{
    guint64 a = ((const struct name *)first)->address;
    guint64 b = ((const struct name *)second)->address;

    return (a > b) - (a < b);
}

/* In order, since neighbours are alike and so pack well. */
static void put_table(struct packer *packer, GHashTable *table, char letter)
{
    g_autoptr(GList) sorted = table ? g_list_sort(g_hash_table_get_keys(table), by_address) : NULL;

    for (const GList *item = sorted; item; item = item->next) {
        const struct name *name = item->data;
        const guint64 fields[] = {
            name->address,      name->address - name->start, number_of(packer, name->linked.symbol),
            name->linked.start, name->linked.local_number,   name->is_trimmed};
        for (guint i = 0; i < name->frame_count; i++)
            put_frame(packer, &name->frames[i]);
        put_record(packer, letter, fields, G_N_ELEMENTS(fields));
    }
}

GByteArray *names_pack(const struct names *names)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    struct packer packer = {text, numbers};
    const guint64 facts[] = {names->file.first_address, names->file.is_pure_go,
                             number_of(&packer, names->file.trouble)};

    if (names->file.are_known)
        put_record(&packer, FILE_FACTS, facts, G_N_ELEMENTS(facts));
    put_table(&packer, names->tables[NAME_OF_CODE], CODE);
    put_table(&packer, names->tables[NAME_OF_LOCK], LOCK);
    if (!text->len || text->len > LARGEST_TEXT)
        return NULL;

    const guint32 length = GUINT32_TO_LE((guint32)text->len);
    uLongf size = compressBound(text->len);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    g_byte_array_append(packed, (const guint8 *)&length, sizeof length);
    g_byte_array_set_size(packed, (guint)(sizeof length + size));
    if (compress(packed->data + sizeof length, &size, (const Bytef *)text->str, text->len) != Z_OK)
        return NULL;
    return g_byte_array_set_size(g_steal_pointer(&packed), (guint)(sizeof length + size));
}

struct unpacker {
    struct names *names;
    GPtrArray *strings; /* by number */
    struct name *name;  /* with the frames that have come since the last address */
    bool is_damaged;
};

static const char *string_at(struct unpacker *unpacker, guint64 number)
{
    unpacker->is_damaged |= number >= unpacker->strings->len;
    return unpacker->is_damaged ? NULL : g_ptr_array_index(unpacker->strings, number);
}

static void take_frame(struct unpacker *unpacker, const guint64 *fields)
{
    struct name *name = unpacker->name;

    unpacker->is_damaged |= name->frame_count == MOST_NAMED_FRAMES;
    if (!unpacker->is_damaged)
        name->frames[name->frame_count++] =
            (struct named_frame){.symbol = string_at(unpacker, fields[0]),
                                 .is_external = fields[1] & IS_EXTERNAL,
                                 .is_cplusplus = fields[1] & IS_CPLUSPLUS,
                                 .is_folded = fields[1] & IS_FOLDED,
                                 .declared_file = string_at(unpacker, fields[2]),
                                 .declared_line = (guint)fields[3],
                                 .file = string_at(unpacker, fields[4]),
                                 .line = (guint)fields[5]};
}

static void take_address(struct unpacker *unpacker, enum name_kind kind, const guint64 *fields)
{
    struct name *name = unpacker->name;

    name->address = fields[0];
    name->start = fields[0] - fields[1];
    name->linked =
        (struct linked_function){string_at(unpacker, fields[2]), fields[3], (guint)fields[4]};
    name->is_trimmed = fields[5];
    unpacker->is_damaged |= !name->frame_count;
    if (!unpacker->is_damaged)
        names_offer(unpacker->names, kind, name);
    name->frame_count = 0;
}

static void take_record(struct unpacker *unpacker, char *record)
{
    guint64 fields[MOST_FIELDS];
    char letter = *record++;

    for (gsize i = 0; i < MOST_FIELDS; i++)
        fields[i] = strtoull(record, &record, 16);
    if (letter == FRAME)
        take_frame(unpacker, fields);
    else if (letter == CODE || letter == LOCK)
        take_address(unpacker, letter == CODE ? NAME_OF_CODE : NAME_OF_LOCK, fields);
    else if (letter == FILE_FACTS && !unpacker->names->file.are_known)
        unpacker->names->file =
            (struct file_facts){true, fields[1], fields[0], string_at(unpacker, fields[2])};
}

static char *inflate_text(const guint8 *bytes, gsize size, uLongf *length)
{
    guint32 stated = 0;

    if (size < sizeof stated)
        return NULL;
    memcpy(&stated, bytes, sizeof stated);
    *length = GUINT32_FROM_LE(stated);
    if (*length > MIN(LARGEST_TEXT, size * GREATEST_RATIO))
        return NULL;
    g_autofree char *text = g_malloc0(*length + 1);
    return uncompress((Bytef *)text, length, bytes + sizeof stated, size - sizeof stated) == Z_OK
               ? g_steal_pointer(&text)
               : NULL;
}

bool names_unpack(struct names *names, GStringChunk *strings, const void *bytes, gsize size)
{
    uLongf length = 0;
    g_autofree char *text = inflate_text(bytes, size, &length);
    g_autoptr(GPtrArray) numbered = g_ptr_array_new();
    g_autofree struct name *name = name_new(0, MOST_NAMED_FRAMES);
    struct unpacker unpacker = {names, numbered, name, !text};

    name->frame_count = 0;
    g_ptr_array_add(numbered, NULL);
    for (gsize at = 0; !unpacker.is_damaged && at < length; at += strlen(text + at) + 1) {
        if (text[at] == STRING)
            g_ptr_array_add(numbered, g_string_chunk_insert_const(strings, text + at + 1));
        else if (text[at])
            take_record(&unpacker, text + at);
    }
    return !unpacker.is_damaged;
}
