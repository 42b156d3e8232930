#include "store.h"

#include "files.h"
#include "guest.h"
#include "publish.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CAPACITY = 1 << 30, GROWTH = 64 << 10 };

pthread_mutex_t store_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct store {
    struct gmon_arena arena;
    GHashTable *places; /* by binary */
    ino_t inode;
    guint32 size;     /* of the file */
    guint32 reserved; /* bytes that have their blocks, so that writing them cannot fault */
    bool was_tried;
    bool is_full;
} store;

static struct gmon_header *header(void)
{
    return gmon_arena_header(&store.arena);
}

/* Returns 0 or an errno value. */
static int resize(guint32 size)
{
    g_autofree char *path = files_recording_path();
    struct stat facts;

    if (stat(path, &facts) != 0 || facts.st_ino != store.inode)
        return ESTALE;
    if (truncate(path, size) != 0)
        return errno;
    store.size = size;
    store.reserved = MIN(store.reserved, size / GROWTH * GROWTH);
    return 0;
}

/* The file is sparse at its full size, as the guest may later have no right to grow it. A write to
 * it raises SIGBUS if the disk is full; the kernel's own only fails. Linux before 5.14 has none. */
static int reserve(guint32 end)
{
    int error = end > store.size ? resize((guint32)MIN(files_largest(), CAPACITY)) : 0;

    if (error || end > store.size)
        return error ?: EFBIG;
    for (; store.reserved < end; store.reserved += GROWTH)
        if (madvise(store.arena.base + store.reserved, MIN(GROWTH, store.size - store.reserved),
                    MADV_POPULATE_WRITE) != 0 &&
            errno != EINVAL)
            return ENOSPC;
    return 0;
}

static bool make_room(guint32 end)
{
    int error = store.is_full ? 0 : reserve(end);

    if (error)
        complain("the recording cannot grow: %s; new code is counted as dropped",
                 g_strerror(error));
    store.is_full |= error != 0;
    return !store.is_full;
}

static uint32_t claim(struct gmon_arena *arena, uint32_t size)
{
    pthread_mutex_lock(&store_lock);
    uint32_t offset = gmon_arena_header(arena)->used;
    bool fits = make_room(offset + size);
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
    store.arena.base = mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int error = store.arena.base == MAP_FAILED ? errno : reserve(sizeof(struct gmon_header));
    close(file);
    if (error)
        unlink(path);
    store.arena = (struct gmon_arena){error ? NULL : store.arena.base, claim, add};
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

static void create(void)
{
    guint32 image_id = (guint32)g_get_real_time();

    store.places = g_hash_table_new(NULL, NULL);
    files_choose_names(image_id);
    g_autofree char *path = files_recording_path();
    int error = map_file(path);
    if (error) {
        complain("cannot record in %s: %s", settings.directory, g_strerror(error));
        return;
    }
    describe_process(image_id);
    if (header()->is_first)
        files_take_plain_names();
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

void store_finish(void)
{
    pthread_mutex_lock(&store_lock);
    if (store.arena.base) {
        files_write_gmon_out(header());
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
    if (store.arena.base)
        files_give_up_plain_names();
    pthread_mutex_unlock(&store_lock);
}

void store_forget(void)
{
    if (store.arena.base) {
        settings.starts_paused = gmon_observe(&header()->paused);
        munmap(store.arena.base, CAPACITY);
    }
    store = (struct store){0};
    store_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}
