#include "store.h"

#include "conventions.h"
#include "guest.h"
#include "merge.h"
#include "publish.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CAPACITY = 1 << 30, GROWTH = 64 << 10 };

pthread_mutex_t store_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct store {
    struct gmon_arena arena;
    GHashTable *places; /* by binary */
    char *unique_suffix;
    const char *suffix; /* of the files' names: that one, or none */
    ino_t inode;
    guint32 reserved; /* bytes that have their blocks, so that writing them cannot fault */
    bool was_tried;
    bool is_full;
} store;

static struct gmon_header *header(void)
{
    return gmon_arena_header(&store.arena);
}

static char *path_of(const char *name, const char *suffix)
{
    return g_strconcat(settings.directory, "/", name, suffix, NULL);
}

/* Going past it would raise SIGXFSZ in the guest. */
static guint64 largest_file(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : G_MAXUINT64;
}

/* Returns 0 or an errno value. */
static int resize(guint32 size)
{
    g_autofree char *path = path_of(GMON_RECORDING_NAME, store.suffix);
    int file = open(path, O_RDWR | O_CLOEXEC);
    struct stat facts;

    if (file < 0)
        return errno;
    int error = fstat(file, &facts) != 0 || facts.st_ino != store.inode ? ESTALE
                : size > MIN(largest_file(), CAPACITY)                  ? EFBIG
                : size > store.reserved      ? posix_fallocate(file, 0, size)
                : ftruncate(file, size) != 0 ? errno
                                             : 0;
    close(file);
    store.reserved = error ? store.reserved : size;
    return error;
}

static bool reserve(guint32 end)
{
    if (end <= store.reserved || store.is_full)
        return end <= store.reserved;
    int error = resize(end + MAX(GROWTH, end / 8)) ? resize(end) : 0;
    if (error)
        complain("the recording cannot grow: %s; new code is counted as dropped",
                 g_strerror(error));
    store.is_full = error;
    return !error;
}

static uint32_t claim(struct gmon_arena *arena, uint32_t size)
{
    pthread_mutex_lock(&store_lock);
    uint32_t offset = gmon_arena_header(arena)->used;
    bool fits = reserve(offset + size);
    if (fits)
        gmon_publish(&gmon_arena_header(arena)->used, offset + size);
    pthread_mutex_unlock(&store_lock);
    return fits ? offset : 0;
}

static void add(uint64_t *counter, uint64_t amount)
{
    __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

/* The lock lasts as long as the mapping, and tells readers that the process lives. */
static int map_file(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat facts = {0};

    if (file < 0)
        return errno;
    flock(file, LOCK_EX | LOCK_NB);
    fstat(file, &facts);
    store.inode = facts.st_ino;
    int error = resize(sizeof(struct gmon_header));
    void *base = mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    error = error ?: base == MAP_FAILED ? errno : 0;
    close(file);
    if (error)
        unlink(path);
    else
        store.arena = (struct gmon_arena){base, claim, add};
    return error;
}

static void describe_process(guint32 image_id)
{
    const unsigned char *identity = guest.program->header.e_ident;
    g_autofree char *command = g_strjoinv(" ", guest.command);
    struct gmon_header *facts = header();

    gmon_recording_init(&store.arena, CAPACITY);
    facts->address_size = identity[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    facts->is_cross_endian = facts->big_endian != (identity[EI_DATA] == ELFDATA2MSB);
    facts->run_id = settings.run_id;
    facts->start_time = (guint64)g_get_real_time() * 1000;
    facts->clock = GMON_CLOCK_INSTRUCTIONS;
    facts->rate = settings.period;
    facts->pid = (guint32)getpid();
    facts->image_id = image_id;
    facts->is_first = facts->pid == settings.first_pid;
    facts->paused = settings.starts_paused;
    gmon_recording_add_note(&store.arena, GMON_NOTE_COMMAND, command);
    gmon_recording_add_note(&store.arena, GMON_NOTE_HOST, g_get_host_name());
    store_place(guest.program);
}

static void move(const char *name, const char *suffix)
{
    g_autofree char *from = path_of(name, store.suffix);
    g_autofree char *to = path_of(name, suffix);

    if (rename(from, to) == 0 && g_str_equal(name, GMON_RECORDING_NAME))
        store.suffix = suffix;
}

static void take_plain_names(void)
{
    g_autofree char *recording = path_of(GMON_RECORDING_NAME, "");
    g_autofree char *output = path_of(GMON_OUTPUT_NAME, "");
    int old = open(recording, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (old >= 0 && flock(old, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        complain("%s: another run is using it; this run writes %s%s", recording, output,
                 store.suffix);
    } else {
        move(GMON_RECORDING_NAME, "");
        if (!settings.out_prefix) /* it would pass for this run's, should this run be killed */
            unlink(output);
    }
    if (old >= 0)
        close(old);
}

static void create(void)
{
    guint32 image_id = (guint32)g_get_real_time();

    store.places = g_hash_table_new(NULL, NULL);
    store.suffix = store.unique_suffix = g_strdelimit(
        g_strdup_printf(".%s.%d.%x", g_get_host_name(), getpid(), image_id), "/ ", '_');
    g_autofree char *path = path_of(GMON_RECORDING_NAME, store.suffix);
    int error = map_file(path);
    if (error) {
        complain("cannot record in %s: %s", settings.directory, g_strerror(error));
        return;
    }
    describe_process(image_id);
    if (header()->is_first)
        take_plain_names();
}

struct gmon_arena *store_open(void)
{
    pthread_mutex_lock(&store_lock);
    if (!store.was_tried)
        create();
    store.was_tried = true;
    pthread_mutex_unlock(&store_lock);
    return store.arena.base ? &store.arena : NULL;
}

guint32 store_place(const struct binary *binary)
{
    pthread_mutex_lock(&store_lock);
    guint32 place = GPOINTER_TO_UINT(g_hash_table_lookup(store.places, binary));
    if (binary && !place) {
        struct gmon_module facts = *binary->facts;
        facts.is_program = binary == guest.program;
        place = gmon_recording_add_module(&store.arena, &facts, binary->path, NULL);
        g_hash_table_insert(store.places, (gpointer)binary, GUINT_TO_POINTER(place));
    }
    pthread_mutex_unlock(&store_lock);
    return place;
}

static bool append(void *bytes, const void *more, size_t size)
{
    return g_byte_array_append(bytes, more, (guint)size)->len <= largest_file();
}

static void write_gmon_out(void)
{
    guint32 size = gmon_recording_settled_size(header());
    g_autofree void *scratch = g_malloc0(gmon_merge_scratch_size(size));
    g_autofree char *path = settings.out_prefix
                                ? g_strdup_printf("%s.%u", settings.out_prefix, header()->pid)
                                : path_of(GMON_OUTPUT_NAME, store.suffix);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GError) error = NULL;

    if (!gmon_merge(header(), size, scratch, (struct gmon_sink){append, bytes}))
        complain("cannot write %s: %s", path, g_strerror(EFBIG));
    else if (!g_file_set_contents(path, (const char *)bytes->data, bytes->len, &error))
        complain("%s", error->message);
}

void store_finish(void)
{
    pthread_mutex_lock(&store_lock);
    if (store.arena.base) {
        write_gmon_out();
        resize(header()->used);
        gmon_publish(&header()->finished, true);
    }
    pthread_mutex_unlock(&store_lock);
}

void store_resume(void)
{
    pthread_mutex_lock(&store_lock);
    if (store.arena.base)
        gmon_publish(&header()->finished, false);
    pthread_mutex_unlock(&store_lock);
}

void store_give_up_names(void)
{
    pthread_mutex_lock(&store_lock);
    if (store.arena.base && !store.suffix[0]) {
        if (!settings.out_prefix)
            move(GMON_OUTPUT_NAME, store.unique_suffix);
        move(GMON_RECORDING_NAME, store.unique_suffix);
    }
    pthread_mutex_unlock(&store_lock);
}

void store_forget(void)
{
    if (store.arena.base)
        munmap(store.arena.base, CAPACITY);
    store = (struct store){0};
    store_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}
