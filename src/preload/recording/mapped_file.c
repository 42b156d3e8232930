#include "recording/mapped_file.h"

#include "os/system_calls.h"
#include "publish.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

enum { SMALLEST_FILE = 16 << 10, MOST_RESERVED_AHEAD = 32 << 10 };

struct timeline_view {
    struct gmon_arena arena;
    struct mapped_file *file;
};

static struct gmon_header *header_of(const struct mapped_file *file)
{
    return gmon_arena_header(&file->arena);
}

/* A first write to a page of a sparse file raises SIGBUS if the disk is full. The same write made
 * by the kernel, here an atomic addition of zero, only fails. */
static bool reserve_pages(struct mapped_file *file, uint32_t end)
{
    for (uint32_t done; file->is_shared && (done = file->reserved) < end;) {
        uint8_t *page = file->arena.base + done;
        if (SYS(futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
                FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0)
            return false;
        atomic_compare_exchange_strong(&file->reserved, &done, done + SMALLEST_PAGE);
    }
    return true;
}

/* The first page costs several times as much as those that follow it at once. */
static bool reserve(struct mapped_file *file, uint32_t end, uint32_t capacity)
{
    if (end > file->reserved)
        reserve_pages(file, (uint32_t)lesser(end + lesser(end / 2, MOST_RESERVED_AHEAD), capacity));
    return reserve_pages(file, end);
}

/* Returns an offset, 0 if it is sealed, or -errno. The last `kept_free` bytes are not for it. */
static long advance(struct mapped_file *file, uint32_t size, uint32_t kept_free)
{
    struct gmon_header *header = header_of(file);
    uint32_t offset = gmon_observe(&header->used);
    long error = 0;

    file->claims_in_progress++;
    do {
        uint32_t capacity = __atomic_load_n(&header->capacity, __ATOMIC_SEQ_CST);
        if ((uint64_t)offset + size + kept_free > capacity) {
            error = capacity ? -EFBIG : 0;
            offset = 0;
        } else if (!reserve(file, offset + size, capacity)) {
            error = -ENOSPC;
        }
    } while (offset && !error &&
             !__atomic_compare_exchange_n(&header->used, &offset, offset + size, false,
                                          __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    file->claims_in_progress--;
    return error ?: (long)offset;
}

static void stop_growing(struct mapped_file *file)
{
    uint32_t *capacity = &header_of(file)->capacity;
    uint32_t before = __atomic_load_n(capacity, __ATOMIC_SEQ_CST);

    gmon_publish(&file->arena.timeline_size, gmon_observe(&file->arena.timeline_used));
    if (before > file->reserved)
        __atomic_compare_exchange_n(capacity, &before, file->reserved, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_RELAXED);
}

static uint32_t claim(struct gmon_arena *arena, uint32_t size)
{
    struct mapped_file *file = (struct mapped_file *)arena;
    long offset = advance(
        file, size,
        (uint32_t)excess(gmon_observe(&arena->timeline_size), gmon_observe(&arena->timeline_used)));

    if (offset == -ENOSPC)
        stop_growing(file);
    if (offset < 0)
        file->on_full(offset);
    return offset < 0 ? 0 : (uint32_t)offset;
}

static uint32_t claim_for_timeline(struct gmon_arena *view, uint32_t size)
{
    struct mapped_file *file = ((struct timeline_view *)view)->file;
    uint32_t *used = &file->arena.timeline_used;
    long offset =
        __atomic_add_fetch(used, size, __ATOMIC_RELAXED) <= gmon_observe(&file->arena.timeline_size)
            ? advance(file, size, 0)
            : 0;

    if (offset <= 0)
        __atomic_sub_fetch(used, size, __ATOMIC_RELAXED);
    return offset < 0 ? 0 : (uint32_t)offset;
}

void *mapped_file_claim_for_timeline(struct mapped_file *file, size_t size)
{
    struct timeline_view view = {{.base = file->arena.base, .claim = claim_for_timeline}, file};

    return gmon_chunk_claim(&view.arena, size);
}

/* A claim that has seen the old capacity may still go through, past the place where the file or
 * the mapping is about to end. False if one would not finish. */
static bool lower_capacity(struct mapped_file *file, uint32_t capacity)
{
    if (capacity < header_of(file)->capacity)
        __atomic_store_n(&header_of(file)->capacity, capacity, __ATOMIC_SEQ_CST);
    for (unsigned attempts = 0; file->claims_in_progress;)
        if (!sys_wait_briefly(&attempts))
            return false;
    return true;
}

static void add(uint64_t *counter, uint64_t amount)
{
    __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

static void begin_recording(struct mapped_file *file)
{
    file->arena.claim = claim;
    file->arena.add = add;
    header_of(file)->has_no_lock = file->has_no_lock;
    gmon_recording_init(&file->arena, (uint32_t)file->size);
}

/* Where the file was mapped before, if it was. */
static long map_descriptor(struct mapped_file *file, long descriptor, size_t size)
{
    struct stat facts = {0};
    long address = SYS(ftruncate, descriptor, size)
                       ?: SYS(fstat, descriptor, &facts)
                       ?: SYS(mmap, file->arena.base, size, PROT_READ | PROT_WRITE,
                              MAP_SHARED | (file->arena.base ? MAP_FIXED : 0), descriptor, 0);

    if (address < 0)
        return address;
    file->has_no_lock = SYS(flock, descriptor, LOCK_EX | LOCK_NB) != 0;
    SYS(madvise, address, size, MADV_RANDOM); /* reading ahead would only fill memory with zeros */
    SYS(madvise, address, size, MADV_DONTDUMP);
    file->arena.base = (uint8_t *)address;
    file->size = size;
    file->device = facts.st_dev;
    file->inode = facts.st_ino;
    file->is_shared = file->has_name = true;
    return 0;
}

/* It starts with a copy of the recording, if there is one already. */
static long map_new_file(struct mapped_file *file, size_t size)
{
    long descriptor = sys_create(file->path);

    if (descriptor < 0)
        return descriptor;
    long error = sys_write_all((int)descriptor, file->arena.base,
                               file->arena.base ? header_of(file)->used : 0)
                     ?: map_descriptor(file, descriptor, size);
    SYS(close, descriptor);
    if (error)
        SYS(unlinkat, AT_FDCWD, file->path, 0);
    return error;
}

long mapped_file_create(struct mapped_file *file, const char *path, size_t size)
{
    uint64_t largest = sys_limit(RLIMIT_FSIZE);

    file->path = path;
    long error = largest < SMALLEST_FILE ? -EFBIG : map_new_file(file, lesser(size, largest));
    if (error)
        return error;
    if (!reserve_pages(file, SMALLEST_PAGE)) {
        mapped_file_close(file);
        SYS(unlinkat, AT_FDCWD, path, 0);
        return -ENOSPC;
    }
    begin_recording(file);
    return 0;
}

bool mapped_file_do_without(struct mapped_file *file, size_t size)
{
    file->arena.base = sys_allocate(size);
    file->size = size;
    if (file->arena.base)
        begin_recording(file);
    return file->arena.base;
}

void mapped_file_shrink(struct mapped_file *file, size_t size)
{
    if (size >= file->size || !lower_capacity(file, (uint32_t)size))
        return;
    size_t needed =
        ((size_t)gmon_observe(&header_of(file)->used) / LARGEST_PAGE + 1) * LARGEST_PAGE;
    size = greater(needed, size);
    if (size < file->size && SYS(munmap, file->arena.base + size, file->size - size) == 0)
        file->size = size;
}

/* After a chroot or a rename, the path may be somebody else's. */
static bool path_is_ours(const struct mapped_file *file)
{
    struct stat now = {0};

    return file->has_name && SYS(newfstatat, AT_FDCWD, file->path, &now, 0) == 0 &&
           now.st_dev == file->device && now.st_ino == file->inode;
}

const void *mapped_file_view_first_page(const struct mapped_file *file)
{
    long descriptor =
        path_is_ours(file) ? SYS(openat, AT_FDCWD, file->path, O_RDONLY | O_CLOEXEC) : -1;

    if (descriptor < 0)
        return NULL;
    long page = SYS(mmap, NULL, SMALLEST_PAGE, PROT_READ, MAP_SHARED, descriptor, 0);
    SYS(close, descriptor);
    return page < 0 ? NULL : (const void *)page;
}

void mapped_file_seal(struct mapped_file *file, bool keep)
{
    if (file->seal != UNSEALED)
        return;
    file->seal = SEALED;
    file->capacity_before_seal = header_of(file)->capacity;
    if (!lower_capacity(file, 0) || !path_is_ours(file))
        return;
    if (keep && SYS(truncate, file->path, gmon_observe(&header_of(file)->used)) == 0)
        file->seal = SEALED_AND_CUT;
    else if (!keep && SYS(unlinkat, AT_FDCWD, file->path, 0) == 0)
        file->seal = SEALED_AND_REMOVED;
}

/* Returns the capacity that the file has again. */
static uint32_t regrow(struct mapped_file *file, uint32_t capacity, uint64_t largest)
{
    capacity = (uint32_t)lesser(capacity, largest);
    return capacity >= header_of(file)->used && path_is_ours(file) &&
                   SYS(truncate, file->path, capacity) == 0
               ? capacity
               : 0;
}

void mapped_file_unseal(struct mapped_file *file)
{
    uint32_t capacity = (uint32_t)lesser(file->capacity_before_seal, file->size);

    if (file->seal == UNSEALED)
        return;
    uint64_t largest = sys_limit(RLIMIT_FSIZE);
    if (file->seal == SEALED_AND_CUT)
        capacity = regrow(file, capacity, largest);
    else if (file->seal == SEALED_AND_REMOVED)
        file->has_name = file->size <= largest && map_new_file(file, file->size) == 0;
    header_of(file)->has_no_lock = file->has_no_lock;
    file->reserved = header_of(file)->used / SMALLEST_PAGE * SMALLEST_PAGE;
    file->seal = UNSEALED;
    gmon_publish(&header_of(file)->capacity, capacity);
}

void mapped_file_close(struct mapped_file *file)
{
    if (file->arena.base)
        SYS(munmap, file->arena.base, file->size);
    *file = (struct mapped_file){.on_full = file->on_full};
}
