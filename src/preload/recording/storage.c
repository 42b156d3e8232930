#include "recording/storage.h"

#include "conventions.h"
#include "os/message.h"
#include "os/settings.h"
#include "os/system_calls.h"
#include "process/run.h"
#include "publish.h"
#include "recording/ancestors.h"
#include "recording/mapped_file.h"

#include <sys/resource.h>

#include "os/signal_safe.h"

enum state { CLOSED, OPENING, OPEN, FAILED };

enum {
    SMALLEST_MAPPING = 256 << 10,
    ADDRESS_SPACE_PART = 64, /* of RLIMIT_AS */
    TIMELINE_PART = 256,
};

static void on_full(long error);

SAMPLE_DATA static _Atomic enum state state;
SAMPLE_DATA static struct mapped_file file = {.on_full = on_full};
static struct file_names names;
static struct gmon_span *span;

/* Until there is a header. */
static uint32_t first_clock;
static uint32_t first_pause_word;
static struct gmon_pauses first_pauses;

struct gmon_pauses *_Atomic storage_pauses = &first_pauses;

static struct gmon_header *header(void)
{
    return gmon_arena_header(&file.arena);
}

static void on_full(long error)
{
    if (error == -EFBIG)
        COMPLAIN(PROBLEM_OUTPUT, names.recording, " is full (GMON_MEMORY, RLIMIT_FSIZE ",
                 "and RLIMIT_AS bound it); new stacks are counted as dropped");
    else
        COMPLAIN(PROBLEM_OUTPUT, names.recording, " cannot grow: ", text_error(error),
                 "; new stacks are counted as dropped");
}

static size_t part_of(uint64_t address_space, unsigned part)
{
    return address_space / part / LARGEST_PAGE * LARGEST_PAGE;
}

static size_t size_within(size_t size, uint64_t address_space)
{
    uint64_t share = part_of(address_space, ADDRESS_SPACE_PART);

    return share >= size ? size : share < SMALLEST_MAPPING ? SMALLEST_MAPPING : share;
}

static size_t timeline_size_within(uint64_t address_space)
{
    uint64_t mib = lesser(settings.timeline_mib, GMON_MOST_MEMORY_MIB - settings.memory_mib);

    return lesser(mib << 20, part_of(address_space, TIMELINE_PART));
}

static void describe_process(void)
{
    header()->run_id = run.id;
    header()->start_time = run.start_time;
    header()->clock = first_clock;
    header()->rate = settings.rate;
    header()->pid = run.pid;
    header()->image_id = run.image_id;
    header()->rank = run.rank;
    header()->is_first = run.is_first;
    header()->paused = first_pause_word;
}

/* First, so that it is in the first page. */
static void add_span(void)
{
    span = gmon_chunk_claim(&file.arena, sizeof *span);
    if (!span)
        return;
    span->start = run.start_time;
    span->pauses = first_pauses;
    storage_pauses = &span->pauses;
    gmon_chunk_publish(&span->chunk, GMON_CHUNK_SPAN);
}

static void take_plain_names(void)
{
    struct gmon_header owner;
    long error = file_names_take_plain(&names, header(), &owner);

    if (error == -EWOULDBLOCK && run_descends_from(owner.pid)) {
        /* An ancestor passed on the preload without the run, as Go programs do. */
        run_move_to(owner.run_id, owner.pid);
        describe_process();
    } else if (error) {
        message_problem(PROBLEM_SHARED_DIRECTORY, file_names_explain(&names, error));
    }
}

SELDOM static bool create(void)
{
    const struct file_wishes wishes = {run.start_directory, settings.directory, settings.out_prefix,
                                       run.host};
    uint64_t address_space = sys_limit(RLIMIT_AS);
    size_t for_totals = size_within((size_t)settings.memory_mib << 20, address_space);
    size_t size = for_totals + timeline_size_within(address_space);
    long error = file_names_choose(&names, &wishes, run.pid, run.image_id)
                     ?: mapped_file_create(&file, names.recording, size);

    if (error) {
        COMPLAIN(PROBLEM_OUTPUT, "cannot write in ", names.directory, ": ", text_error(error),
                 "; the profile is in memory only");
        if (!mapped_file_do_without(&file, size))
            return false;
    }
    file.arena.timeline_size = (uint32_t)excess(file.size, for_totals);
    describe_process();
    add_span();
    if (run.is_first && file.has_name)
        take_plain_names();
    else if (run.is_first)
        file_names_assume_plain(&names);
    gmon_recording_add_note(&file.arena, GMON_NOTE_COMMAND, run.command);
    gmon_recording_add_note(&file.arena, GMON_NOTE_HOST, names.host);
    ancestors_write(&file.arena);
    return true;
}

struct gmon_arena *storage_arena(void)
{
    return state == OPEN ? &file.arena : NULL;
}

struct gmon_arena *storage_open(void)
{
    enum state expected = CLOSED;

    if (state == CLOSED && atomic_compare_exchange_strong(&state, &expected, OPENING))
        state = create() ? OPEN : FAILED;
    return storage_arena();
}

bool storage_is_opening(void)
{
    return state == OPENING;
}

bool storage_has_file(void)
{
    return file.has_name;
}

const struct file_names *storage_names(void)
{
    return &names;
}

struct gmon_span *storage_span(void)
{
    return span;
}

const struct gmon_span *storage_view_span(void)
{
    const uint8_t *page = storage_arena() && span ? mapped_file_view_first_page(&file) : NULL;

    return page ? (const void *)(page + span->chunk.offset) : NULL;
}

void storage_drop_view(const void *inside)
{
    SYS(munmap, (uintptr_t)inside / SMALLEST_PAGE * SMALLEST_PAGE, SMALLEST_PAGE);
}

void storage_keep_problem(const char *text)
{
    if (storage_arena() && run_is_this_process())
        gmon_recording_add_note(&file.arena, GMON_NOTE_PROBLEM, text);
}

uint32_t *storage_pause_word(void)
{
    return storage_arena() ? &header()->paused : &first_pause_word;
}

void storage_set_clock(uint32_t clock)
{
    first_clock = clock;
    if (storage_arena())
        header()->clock = clock;
}

void storage_fit_address_space(uint64_t limit)
{
    struct gmon_arena *arena = storage_arena();

    if (!arena)
        return;
    size_t for_totals = size_within(file.size - arena->timeline_size, limit);
    size_t used = gmon_observe(&arena->timeline_used);
    size_t for_timeline =
        used + excess(lesser(arena->timeline_size, timeline_size_within(limit)), used);
    gmon_publish(&arena->timeline_size, (uint32_t)for_timeline);
    mapped_file_shrink(&file, (for_totals + for_timeline + LARGEST_PAGE - 1) / LARGEST_PAGE *
                                  LARGEST_PAGE);
}

void *storage_claim_for_timeline(size_t size)
{
    return mapped_file_claim_for_timeline(&file, size);
}

void storage_seal(bool keep)
{
    mapped_file_seal(&file, keep);
}

void storage_unseal(void)
{
    header()->finished = false;
    mapped_file_unseal(&file);
}

void storage_forget(void)
{
    first_pause_word = *storage_pause_word();
    first_pauses = *storage_pauses;
    storage_pauses = &first_pauses;
    /* A thread that was making it is gone, and what it left may not be a mapping yet. */
    if (state != OPEN)
        file.arena.base = NULL;
    mapped_file_close(&file);
    state = CLOSED;
}
