#include "storage.h"

#include "count_clock.h"
#include "message.h"
#include "names.h"
#include "publish.h"
#include "run.h"
#include "settings.h"
#include "sys.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "signal_safe.h"

enum state { CLOSED, OPENING, OPEN, FAILED };

enum {
    SMALLEST_FILE = 16 << 10,
    SMALLEST_MAPPING = 256 << 10,
    LARGEST_PAGE = 64 << 10,
    ADDRESS_SPACE_PART = 64, /* of RLIMIT_AS */
};

static struct {
    _Atomic enum state state;
    struct gmon_arena arena;
    size_t mapped;
    atomic_uint reserved; /* bytes that have their blocks */
    uint32_t capacity_before_seal;
    bool has_file;
    bool is_cut;
    struct stat file;
    uint32_t clock;
    atomic_bool paused; /* until there is a header */
} storage;

static struct gmon_header *header(void)
{
    return gmon_arena_header(&storage.arena);
}

/* A first write to a page of a sparse file raises SIGBUS if the disk is full. The same write made
 * by the kernel, here an atomic addition of zero, only fails. */
static bool reserve(uint32_t end)
{
    for (uint32_t done; storage.has_file && (done = storage.reserved) < end;) {
        uint8_t *page = storage.arena.base + done;
        if (SYS(futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
                FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0)
            return false;
        atomic_compare_exchange_strong(&storage.reserved, &done, done + SMALLEST_PAGE);
    }
    return true;
}

static uint32_t claim(struct gmon_arena *arena, uint32_t size)
{
    uint32_t *used = &gmon_arena_header(arena)->used;
    uint32_t offset = gmon_observe(used);

    do {
        if ((uint64_t)offset + size > gmon_observe(&header()->capacity)) {
            if (gmon_observe(&header()->capacity)) /* or else it is sealed */
                COMPLAIN(PROBLEM_OUTPUT, names.recording, " is full (GMON_MEMORY, RLIMIT_FSIZE ",
                         "and RLIMIT_AS bound it); new stacks are counted as dropped");
            return 0;
        }
        if (!reserve(offset + size)) {
            gmon_publish(&header()->capacity, storage.reserved);
            COMPLAIN(PROBLEM_OUTPUT, names.recording, " cannot grow: ", text_error(-ENOSPC),
                     "; new stacks are counted as dropped");
            return 0;
        }
    } while (!__atomic_compare_exchange_n(used, &offset, offset + size, false, __ATOMIC_ACQ_REL,
                                          __ATOMIC_ACQUIRE));
    return offset;
}

static void add(uint64_t *counter, uint64_t amount)
{
    __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

static size_t size_within(size_t size, uint64_t address_space)
{
    uint64_t share = address_space / ADDRESS_SPACE_PART / LARGEST_PAGE * LARGEST_PAGE;

    return share >= size ? size : share < SMALLEST_MAPPING ? SMALLEST_MAPPING : share;
}

static long map_descriptor(long file, size_t size)
{
    long error = SYS(ftruncate, file, size) ?: SYS(fstat, file, &storage.file);
    long address = error ?: SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    if (address < 0)
        return address;
    SYS(flock, file, LOCK_EX | LOCK_NB);
    SYS(madvise, address, size, MADV_RANDOM); /* reading ahead would only fill memory with zeros */
    SYS(madvise, address, size, MADV_DONTDUMP);
    storage.arena.base = (uint8_t *)address;
    storage.mapped = size;
    storage.has_file = true;
    if (reserve(SMALLEST_PAGE))
        return 0;
    SYS(munmap, address, size);
    storage.has_file = false;
    return -ENOSPC;
}

static long map_file(size_t size)
{
    uint64_t largest = sys_limit(RLIMIT_FSIZE);

    if (largest < SMALLEST_FILE)
        return -EFBIG;
    long file = sys_create(names.recording);
    if (file < 0)
        return file;
    long error = map_descriptor(file, size < largest ? size : largest);
    SYS(close, file);
    if (error)
        SYS(unlinkat, AT_FDCWD, names.recording, 0);
    return error;
}

static void describe_process(void)
{
    header()->run_id = run.id;
    header()->start_time = run.start_time;
    header()->clock = storage.clock;
    header()->rate = settings.rate;
    header()->pid = run.pid;
    header()->image_id = run.image_id;
    header()->rank = run.rank;
    header()->is_first = run.is_first;
    header()->paused = storage.paused;
}

static bool create(void)
{
    size_t size = size_within((size_t)settings.memory_mib << 20, sys_limit(RLIMIT_AS));
    long error = names_choose_unique() ?: map_file(size);

    if (error) {
        COMPLAIN(PROBLEM_OUTPUT, "cannot write in ", names.directory, ": ", text_error(error),
                 "; the profile is in memory only");
        storage.mapped = size;
        storage.arena.base = sys_allocate(size);
        if (!storage.arena.base)
            return false;
    }
    storage.arena.claim = claim;
    storage.arena.add = add;
    gmon_recording_init(&storage.arena, (uint32_t)storage.mapped);
    describe_process();
    if (run.is_first && storage.has_file) {
        names_take_plain();
        describe_process();
    } else if (run.is_first) {
        names_assume_plain();
    }
    gmon_recording_add_note(&storage.arena, GMON_NOTE_COMMAND, run.command);
    gmon_recording_add_note(&storage.arena, GMON_NOTE_HOST, run.host);
    return true;
}

struct gmon_arena *storage_arena(void)
{
    return storage.state == OPEN ? &storage.arena : NULL;
}

struct gmon_arena *storage_open(void)
{
    enum state expected = CLOSED;

    if (storage.state == CLOSED &&
        atomic_compare_exchange_strong(&storage.state, &expected, OPENING))
        storage.state = create() ? OPEN : FAILED;
    return storage_arena();
}

bool storage_is_opening(void)
{
    return storage.state == OPENING;
}

bool storage_has_file(void)
{
    return storage.has_file;
}

void storage_keep_problem(const char *text)
{
    if (storage_arena() && run_is_this_process())
        gmon_recording_add_note(&storage.arena, GMON_NOTE_PROBLEM, text);
}

bool storage_is_paused(void)
{
    return storage_arena() ? gmon_observe(&header()->paused) : storage.paused;
}

void storage_set_paused(bool paused)
{
    count_clock_set_paused(paused);
    storage.paused = paused;
    if (storage_arena())
        gmon_publish(&header()->paused, paused);
}

void storage_set_clock(uint32_t clock)
{
    storage.clock = clock;
    if (storage_arena())
        header()->clock = clock;
}

/* Lowers the capacity to `size`, or to a little past what is used: a claim that has already seen
 * the old capacity must still fit. */
static size_t shrink_capacity(size_t size)
{
    if (size < header()->capacity)
        gmon_publish(&header()->capacity, (uint32_t)size);
    size_t needed = ((size_t)gmon_observe(&header()->used) / LARGEST_PAGE + 2) * LARGEST_PAGE;
    return needed > size ? needed : size;
}

void storage_fit_address_space(uint64_t limit)
{
    if (!storage_arena())
        return;
    size_t size = shrink_capacity(size_within(storage.mapped, limit));
    if (size < storage.mapped && SYS(munmap, storage.arena.base + size, storage.mapped - size) == 0)
        storage.mapped = size;
}

/* After a chroot or a rename, the path may be somebody else's. */
static bool path_is_ours(void)
{
    struct stat now = {0};

    return storage.has_file && SYS(newfstatat, AT_FDCWD, names.recording, &now, 0) == 0 &&
           now.st_dev == storage.file.st_dev && now.st_ino == storage.file.st_ino;
}

void storage_seal(bool keep)
{
    storage.capacity_before_seal = header()->capacity;
    gmon_publish(&header()->capacity, 0);
    if (!path_is_ours())
        return;
    if (keep)
        storage.is_cut = SYS(truncate, names.recording, gmon_observe(&header()->used)) == 0;
    else
        SYS(unlinkat, AT_FDCWD, names.recording, 0);
}

void storage_unseal(void)
{
    uint64_t largest = sys_limit(RLIMIT_FSIZE);
    uint32_t capacity = storage.capacity_before_seal;

    header()->finished = false;
    if (storage.is_cut) {
        storage.is_cut = false;
        capacity = capacity < largest ? capacity : (uint32_t)largest;
        storage.reserved = header()->used / SMALLEST_PAGE * SMALLEST_PAGE;
        if (capacity < header()->used || !path_is_ours() ||
            SYS(truncate, names.recording, capacity) < 0)
            return;
    }
    gmon_publish(&header()->capacity, capacity);
}

void storage_reset(void)
{
    storage.paused = storage_is_paused();
    if (storage_arena())
        SYS(munmap, storage.arena.base, storage.mapped);
    storage.state = CLOSED;
    storage.has_file = false;
    storage.is_cut = false;
    storage.reserved = 0;
}
