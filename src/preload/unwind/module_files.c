#include "unwind/module_files.h"

#include "conventions.h"
#include "hash.h"
#include "os/text.h"
#include "unwind/loaded_file.h"
#include "unwind/symbol_copy.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

enum {
    MOST_WATCHED = 1024,
    PART_FOR_GONE = 4, /* of the recording, that all copies may take */
    PART_FOR_CLOSED = 16,
};

/* A module whose file was there when it was entered. */
struct watched {
    _Atomic uintptr_t start; /* 0 until it is filled in, and again once its symbols are copied */
    const void *handle;      /* only to compare, since another thread may be closing it */
    uint64_t stamp;
    uint64_t build;
    uint32_t place;
    uint32_t root_length; /* of its recorded path */
};

struct gate unloading_gate;

static struct watched watched[MOST_WATCHED];
static atomic_uint watched_count;
static atomic_size_t copied_bytes;

/* A path is too large for the host's stack, and too seldom needed for each thread to have one. */
static char shared_path[2 * PATH_MAX];
static atomic_bool shared_path_is_taken;

static uint64_t stamp_of(const char *path, struct stat *file)
{
    if (SYS(newfstatat, AT_FDCWD, path, file, 0) != 0)
        return 0;
    uint64_t stamp = gmon_hash(sys_nanoseconds(file->st_mtim), &file->st_ino, sizeof file->st_ino);
    return gmon_hash(stamp, &file->st_size, sizeof file->st_size);
}

static uint64_t build_of(const struct loaded_elf *image)
{
    const char *name = image->link_map->l_name;

    return gmon_hash(gmon_hash(image->size, name, strlen(name)), image->build_id,
                     image->build_id_size);
}

static void copy_symbols(const struct loaded_elf *image, const char *path, struct gmon_arena *arena,
                         uint32_t place, unsigned part)
{
    size_t budget = excess(gmon_arena_header(arena)->capacity, arena->timeline_size) / part;

    if (gmon_recording_has_room_to_spare(arena))
        copied_bytes += symbol_copy(image, path, arena, place, excess(budget, copied_bytes));
}

static void watch(const struct loaded_elf *image, uint64_t stamp, uint32_t place,
                  size_t root_length)
{
    unsigned slot = watched_count < MOST_WATCHED ? watched_count++ : MOST_WATCHED;

    if (slot >= MOST_WATCHED)
        return;
    watched[slot].handle = image->link_map;
    watched[slot].stamp = stamp;
    watched[slot].build = build_of(image);
    watched[slot].place = place;
    watched[slot].root_length = (uint32_t)root_length;
    watched[slot].start = image->start;
}

/* `buffer` takes the root, and then the path under that. */
static uint32_t add_file(const struct loaded_elf *image, struct gmon_module *facts,
                         uint64_t identity, struct memory *memory, struct gmon_arena *arena,
                         char *buffer)
{
    text_join(buffer, PATH_MAX, TEXTS(loaded_file_root()));
    char *path = buffer + strlen(buffer);
    enum whereabouts where = loaded_file_find(image, memory, path);
    struct stat file = {0};
    bool may_be_it =
        where == FILE_IS_THERE || (where == FILE_IS_OUT_OF_SIGHT && !loaded_file_root()[0]);
    uint64_t stamp = may_be_it ? stamp_of(path, &file) : 0;

    if (!image->build_id) {
        facts->file_size = (uint64_t)file.st_size;
        facts->file_time = where == FILE_IS_GONE ? identity : sys_nanoseconds(file.st_mtim);
    }
    uint32_t place =
        gmon_recording_add_module(arena, facts, where == FILE_IS_THERE ? buffer : path, NULL);
    if (place && where == FILE_IS_THERE)
        watch(image, stamp, place, (size_t)(path - buffer));
    else if (place)
        copy_symbols(image, NULL, arena, place, PART_FOR_GONE);
    return place;
}

uint32_t module_files_add(const struct loaded_elf *image, uint64_t identity, struct memory *memory,
                          struct gmon_arena *arena)
{
    struct gmon_module facts = {0};
    const void *vdso = loaded_elf_describe(image, memory, &facts);

    if (vdso)
        return gmon_recording_add_module(arena, &facts, GMON_VDSO_PATH, vdso);
    char *buffer = atomic_exchange(&shared_path_is_taken, true) ? sys_allocate(sizeof shared_path)
                                                                : shared_path;
    if (!buffer)
        return 0;
    uint32_t place = add_file(image, &facts, identity, memory, arena, buffer);
    if (buffer == shared_path)
        shared_path_is_taken = false;
    else
        SYS(munmap, buffer, sizeof shared_path);
    return place;
}

/* Null if the file there has changed. */
static const char *path_if_intact(const struct watched *entry, const struct gmon_arena *arena)
{
    const struct gmon_module *record = gmon_arena_at(arena, entry->place);
    const char *path = record->path + entry->root_length;

    return stamp_of(path, &(struct stat){0}) == entry->stamp ? path : NULL;
}

/* Whether the image is that module still, and no other thread has come first. */
static bool take(struct watched *entry, struct loaded_elf *image)
{
    loaded_elf_find_build_id(image, &(struct memory){0});
    return build_of(image) == entry->build && atomic_exchange(&entry->start, 0);
}

static bool is_the_systems(const char *path)
{
    return path && (text_starts_with(path, "/usr/") || text_starts_with(path, "/lib"));
}

void module_files_before_dlclose(const void *handle, struct gmon_arena *arena)
{
    for (unsigned i = 0; i < lesser(watched_count, MOST_WATCHED); i++) {
        struct loaded_elf image;
        uintptr_t start = watched[i].start;

        if (!start || watched[i].handle != handle ||
            !loaded_elf_find(&(struct memory){0}, start, &image) || image.link_map != handle ||
            loaded_elf_is_program(&image))
            continue;
        const char *path = path_if_intact(&watched[i], arena);
        if (!is_the_systems(path) && take(&watched[i], &image))
            copy_symbols(&image, path, arena, watched[i].place,
                         path ? PART_FOR_CLOSED : PART_FOR_GONE);
    }
}

void module_files_check_all(struct gmon_arena *arena)
{
    if (!gate_try_to_enter(&unloading_gate))
        return;
    for (unsigned i = 0; i < lesser(watched_count, MOST_WATCHED); i++) {
        struct loaded_elf image;
        uintptr_t start = watched[i].start;

        if (start && watched[i].root_length == strlen(loaded_file_root()) &&
            !path_if_intact(&watched[i], arena) &&
            loaded_elf_find(&(struct memory){0}, start, &image) && take(&watched[i], &image))
            copy_symbols(&image, NULL, arena, watched[i].place, PART_FOR_GONE);
    }
    gate_leave(&unloading_gate);
}

void module_files_forget(void)
{
    for (unsigned i = 0; i < lesser(watched_count, MOST_WATCHED); i++)
        watched[i].start = 0;
    watched_count = 0;
    copied_bytes = 0;
    shared_path_is_taken = false;
    gate_reset(&unloading_gate);
}
