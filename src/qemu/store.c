#include "store.h"

#include "guest.h"
#include "publish.h"
#include "recording/file_names.h"
#include "recording/file_writer.h"
#include "recording/mapped_file.h"
#include "settings.h"

#include <unistd.h>

enum { CAPACITY = 1 << 30 };

pthread_mutex_t store_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct store {
    struct mapped_file file;
    struct gmon_arena arena; /* the file's, with claims under the lock */
    GHashTable *places;      /* by binary */
    bool was_tried;
    bool is_full;
} store;

static struct file_names names;

static struct gmon_header *header(void)
{
    return gmon_arena_header(&store.arena);
}

static void on_full(long error)
{
    if (!store.is_full)
        complain("the recording cannot grow: %s; new code is counted as dropped",
                 g_strerror((int)-error));
    store.is_full = true;
}

/* Other threads run on while one is in an exec that may yet fail, and must lose nothing. */
static uint32_t claim(struct gmon_arena *arena, uint32_t size)
{
    (void)arena;
    pthread_mutex_lock(&store_lock);
    mapped_file_unseal(&store.file);
    uint32_t offset = store.file.arena.claim(&store.file.arena, size);
    pthread_mutex_unlock(&store_lock);
    return offset;
}

static void describe_process(guint32 image_id)
{
    const unsigned char *identity = guest.program->header.e_ident;
    g_autofree char *command = g_strjoinv(" ", guest.command);
    struct gmon_header *facts = header();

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

static void take_plain_names(void)
{
    struct gmon_header owner;
    long error = file_names_take_plain(&names, header(), &owner);
    g_autofree char *why =
        error ? g_strjoinv("", (char **)file_names_explain(&names, error)) : NULL;

    if (why)
        complain("%s", why);
}

static void create(void)
{
    const struct file_wishes wishes = {settings.start_directory, settings.directory,
                                       settings.out_prefix, g_get_host_name()};
    guint32 image_id = (guint32)g_get_real_time();

    store.places = g_hash_table_new(NULL, NULL);
    store.file.on_full = on_full;
    long error = file_names_choose(&names, &wishes, (guint32)getpid(), image_id)
                     ?: mapped_file_create(&store.file, names.recording, CAPACITY);
    if (error) {
        complain("cannot record in %s: %s", names.directory, g_strerror((int)-error));
        return;
    }
    store.arena = store.file.arena;
    store.arena.claim = claim;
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
        place = gmon_recording_add_module(&store.arena, &facts, binary->path, binary->image);
        g_hash_table_insert(store.places, (gpointer)binary, GUINT_TO_POINTER(place));
    }
    pthread_mutex_unlock(&store_lock);
    return place;
}

void store_finish(void)
{
    pthread_mutex_lock(&store_lock);
    if (store.arena.base) {
        long error = file_write_gmon(&store.arena, names.output);
        if (error)
            complain("cannot write %s: %s", names.output, g_strerror((int)-error));
        mapped_file_seal(&store.file, true);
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

void store_forget(void)
{
    if (store.arena.base)
        settings.starts_paused = gmon_observe(&header()->paused);
    mapped_file_close(&store.file);
    store = (struct store){0};
    store_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}
