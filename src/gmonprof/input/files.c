#include "input/files.h"

#include "input/gmon_reader.h"
#include "input/recording_reader.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 1 << 20, LARGEST_LOG_MIB = 256 };

#define LARGEST_FILE (G_MAXUINT32 - 2 * READ_STEP)

bool files_fail(GError **error, const char *path)
{
    return FAIL(error, "%s: %s", path, g_strerror(errno));
}

bool files_is_recording(int descriptor)
{
    char magic[GMON_MAGIC_SIZE] = "";

    return read(descriptor, magic, sizeof magic) > 0 && !memcmp(magic, GMON_MAGIC, sizeof magic);
}

static char *identity_of(const struct stat *file)
{
    return g_strdup_printf("%ju %ju", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
}

static GHashTable *inputs;

static void note_input(int descriptor)
{
    struct stat file;

    inputs = inputs ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode))
        g_hash_table_add(inputs, identity_of(&file));
}

bool files_is_input(const struct stat *file)
{
    g_autofree char *identity = identity_of(file);

    return inputs && g_hash_table_contains(inputs, identity);
}

/* Reads until `bytes` holds `size`, or the file ends. Memory grows only with what is there. */
static bool read_up_to(int descriptor, GByteArray *bytes, guint64 size)
{
    for (gssize got = 1; got && bytes->len < size;) {
        guint before = bytes->len;
        if (before > LARGEST_FILE) {
            errno = EFBIG;
            return false;
        }
        g_byte_array_set_size(bytes, before + (guint)MIN(size - before, READ_STEP));
        got = read(descriptor, bytes->data + before, bytes->len - before);
        g_byte_array_set_size(bytes, before + (guint)MAX(got, 0));
        if (got < 0 && errno != EINTR)
            return false;
    }
    return true;
}

static bool starts_like(const GByteArray *bytes, const char *magic)
{
    return !bytes->len || !memcmp(bytes->data, magic, MIN(bytes->len, strlen(magic)));
}

/* A log may well begin with the word gmon, but not with a binary version number after it. */
bool files_is_foreign(const GByteArray *bytes)
{
    enum { GMON_OUT_START = 8 };
    bool is_text = bytes->len >= GMON_OUT_START && !memchr(bytes->data, 0, GMON_OUT_START);

    return !starts_like(bytes, GMON_MAGIC) && !starts_like(bytes, ELFMAG) &&
           (!gmon_looks_like(bytes->data, bytes->len) || (is_text && starts_like(bytes, "gmon")));
}

static bool read_contents(int descriptor, GByteArray *bytes)
{
    struct gmon_header header;

    for (guint64 start = 0;; start += header.used) {
        if (!read_up_to(descriptor, bytes, start + sizeof header))
            return false;
        if (!start && files_is_foreign(bytes))
            return read_up_to(descriptor, bytes, (LARGEST_LOG_MIB << 20) + 1);
        if (!start && gmon_looks_like(bytes->data, bytes->len))
            return read_up_to(descriptor, bytes, G_MAXUINT64);
        if (bytes->len < start ||
            !recording_parse_header(bytes->data + start, bytes->len - start, "", &header, NULL))
            return true;
    }
}

GByteArray *files_read_open(int descriptor, const char *path, enum liveness *liveness,
                            GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct stat output;

    note_input(descriptor);
    *liveness = liveness_of(descriptor);
    bool is_read = fstat(STDOUT_FILENO, &output) == 0 && files_is_input(&output)
                       ? FAIL(error, "%s is being read, so it cannot be the output too", path)
                       : read_contents(descriptor, bytes) || files_fail(error, path);
    if (is_read && bytes->len > LARGEST_LOG_MIB << 20 && files_is_foreign(bytes))
        is_read = FAIL(
            error,
            "%s: not a recording (gmon.rec) or a gmon.out file, and a log may have at most %d MiB",
            path, LARGEST_LOG_MIB);
    return is_read ? g_steal_pointer(&bytes) : NULL;
}

GByteArray *files_read(const char *path, enum liveness *liveness, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0) {
        files_fail(error, path);
        return NULL;
    }
    GByteArray *bytes = files_read_open(descriptor, path, liveness, error);
    close(descriptor);
    return bytes;
}
