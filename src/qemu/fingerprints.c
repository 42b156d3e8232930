#include "fingerprints.h"

#include "settings.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

enum {
    PAGE_SIZE = 4096,
    SAMPLE_SIZE = 32,
    STRIDE = 64,
    MOST_ALIKE = 16, /* samples; more are padding or stubs, which tell nothing */
    MOST_CODE_MIB = 256,
};

struct code {
    const struct binary *binary;
    const guint8 *bytes;
    guint64 size;
    guint64 address;
};

struct sample {
    const struct code *code;
    guint32 offset;
    guint32 count; /* of those with its hash, up to this one */
    const struct sample *next;
};

/* A segment that lies over some of a page. */
struct match {
    const struct code *code;
    gint64 offset; /* in the segment, of the page's start */
    guint alike;   /* bytes */
};

static GHashTable *samples;
static GHashTable *pages; /* their matches, by their bytes' checksum */
static guint64 code_size;

static guint hash_sample(const guint8 *bytes)
{
    guint64 words[SAMPLE_SIZE / sizeof(guint64)];
    guint64 hash = 0;

    memcpy(words, bytes, sizeof words);
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        hash = (hash ^ hash >> 29 ^ words[i]) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return (guint)(hash >> 32);
}

static void add_code(const struct code *code)
{
    for (guint32 offset = 0; offset + SAMPLE_SIZE <= code->size; offset += STRIDE) {
        gpointer key = GUINT_TO_POINTER(hash_sample(code->bytes + offset));
        const struct sample *last = g_hash_table_lookup(samples, key);
        const struct sample sample = {code, offset, last ? last->count + 1 : 1, last};
        if (sample.count <= MOST_ALIKE)
            g_hash_table_insert(samples, key, g_memdup2(&sample, sizeof sample));
    }
}

/* The file stays mapped. */
static bool add_binary(const struct binary *binary)
{
    static GHashTable *added;

    added = added ?: g_hash_table_new(NULL, NULL);
    GMappedFile *file = g_hash_table_add(added, (gpointer)binary)
                            ? g_mapped_file_new(binary->path, false, NULL)
                            : NULL;
    for (guint i = 0; file && i < binary->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->segments, GElf_Phdr, i);
        gsize length = g_mapped_file_get_length(file);
        if (!(segment->p_flags & PF_X) || segment->p_offset > length ||
            segment->p_filesz > length - segment->p_offset)
            continue;
        if ((code_size += segment->p_filesz) > (guint64)MOST_CODE_MIB << 20) {
            complain("the guest's binaries have over %d MiB of code; name fewer", MOST_CODE_MIB);
            return false;
        }
        const struct code code = {
            binary, (const guint8 *)g_mapped_file_get_contents(file) + segment->p_offset,
            segment->p_filesz, segment->p_vaddr};
        add_code(g_memdup2(&code, sizeof code));
    }
    return true;
}

static int by_name(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

/* Links inside a folder are not followed: a guest's lead to the host's own files. */
const struct binary *fingerprints_add(const char *path)
{
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         by_name);
    const struct binary *first = NULL;
    bool has_room = true;

    samples = samples ?: g_hash_table_new(NULL, NULL);
    for (const FTSENT *entry; tree && has_room && (entry = fts_read(tree));) {
        const struct binary *binary =
            entry->fts_info == FTS_F ? binary_open(entry->fts_path) : NULL;
        if (!binary || !binary->segments->len)
            continue;
        has_room = add_binary(binary);
        first = first ?: binary;
    }
    if (tree)
        fts_close(tree);
    if (!first)
        complain("%s is not a readable ELF program or library, or a folder with one", path);
    return has_room ? first : NULL;
}

/* A loader may have patched a few of the bytes. */
static void try_match(GArray *matches, const guint8 *page, const struct code *code, gint64 offset)
{
    gint64 start = MAX(-offset, 0);
    gint64 end = MIN((gint64)code->size - offset, PAGE_SIZE);
    struct match match = {code, offset, 0};

    for (guint i = 0; i < matches->len; i++)
        if (g_array_index(matches, struct match, i).code == code &&
            g_array_index(matches, struct match, i).offset == offset)
            return;
    for (gint64 i = start; i < end; i++)
        match.alike += page[i] == code->bytes[offset + i];
    if (match.alike >= (end - start) / 16 * 15)
        g_array_append_val(matches, match);
}

static const GArray *find_matches(const guint8 *page)
{
    g_autofree char *key = g_compute_checksum_for_data(G_CHECKSUM_MD5, page, PAGE_SIZE);
    GArray *matches;

    pages = pages ?: g_hash_table_new(g_str_hash, g_str_equal);
    if ((matches = g_hash_table_lookup(pages, key)))
        return matches;
    matches = g_array_new(false, false, sizeof(struct match));
    for (gint64 at = 0; at + SAMPLE_SIZE <= PAGE_SIZE; at++) {
        const struct sample *sample =
            g_hash_table_lookup(samples, GUINT_TO_POINTER(hash_sample(page + at)));
        for (sample = sample && sample->count < MOST_ALIKE ? sample : NULL; sample;
             sample = sample->next)
            try_match(matches, page, sample->code, sample->offset - at);
    }
    g_hash_table_insert(pages, g_steal_pointer(&key), matches);
    return matches;
}

const struct binary *fingerprints_find(const guint8 *code, guint64 address, guint64 *bias)
{
    gint64 place = (gint64)((guintptr)code % PAGE_SIZE);
    const GArray *matches = find_matches(code - place);
    const struct binary *found = NULL;
    guint most_alike = 0;

    for (guint i = 0; i < matches->len; i++) {
        const struct match *match = &g_array_index(matches, struct match, i);
        guint64 offset = (guint64)(match->offset + place);
        guint64 own_bias = address - (match->code->address + offset);
        if (offset >= match->code->size || match->alike < most_alike ||
            (own_bias && match->code->binary->header.e_type == ET_EXEC))
            continue;
        found = match->alike > most_alike ? match->code->binary : NULL;
        most_alike = match->alike;
        *bias = own_bias;
    }
    return found;
}
