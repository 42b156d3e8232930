#include "unwind/stepper.h"

#include "os/system_calls.h"
#include "unwind/debug_frames.h"
#include "unwind/frame_index.h"

#include <stdatomic.h>

#include "os/signal_safe.h"

enum {
    READS_PER_STEP = 1 << 18, /* a wrong table can hold an endless loop */
    ENTRY_ATTEMPTS = 2000,
    MOST_PATCHES = 96,
};

/* A byte of a table that libunwind is to read as another. */
struct patch {
    uintptr_t address;
    uint8_t value;
};

struct walk {
    struct step *step;
    unsigned reads_left;
    bool found_table;
    bool has_guessed;
    uintptr_t pc;
    uintptr_t last_read;
    struct patch patches[MOST_PATCHES];
    unsigned patch_count;
};

/* One thread at a time goes into libunwind, which has pools of memory and no locks. */
static _Atomic(const void *) occupant;
static THREAD_LOCAL char me;
static bool is_usable; /* not if it fails its proof, or a fork catches another thread inside */
static bool tables_are_shifted;

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                       void *argument)
{
    struct walk *walk = argument;

    (void)space;
    if (write || !walk->reads_left)
        return -UNW_EINVAL;
    walk->reads_left--;
    /* On aarch64, libunwind looks at the code and guesses when it cannot follow the table. */
    walk->has_guessed |= walk->found_table && address - walk->pc <= 1;
    if (walk->has_guessed)
        return -UNW_EINVAL;
    walk->last_read = address;
    if (walk->step->pretend && walk->step->pretend(address, word))
        return 0;
    if (!memory_read(walk->step->memory, address, word))
        return -UNW_EINVAL;
    for (unsigned i = 0; i < walk->patch_count; i++)
        if (walk->patches[i].address - address < sizeof *word)
            ((uint8_t *)word)[walk->patches[i].address - address] = walk->patches[i].value;
    return 0;
}

/* Replaces `old` if it ends in the word that libunwind read last. */
static bool patch_table(struct walk *walk, const uint8_t *old, const uint8_t *new, size_t size)
{
    uintptr_t last_read = walk->last_read;
    uintptr_t start = last_read - sizeof(unw_word_t);
    unw_word_t words[2] = {0};

    if (walk->patch_count + size > MOST_PATCHES || read_memory(NULL, start, &words[0], 0, walk) ||
        read_memory(NULL, last_read, &words[1], 0, walk))
        return false;
    for (size_t at = sizeof *words + 1 - size; at + size <= sizeof words; at++)
        if (!memcmp((const uint8_t *)words + at, old, size)) {
            for (size_t i = 0; i < size; i++)
                walk->patches[walk->patch_count++] = (struct patch){start + at + i, new[i]};
            return true;
        }
    return false;
}

/* libunwind stops at two things in aarch64's tables, which the next try reads as others. The mark
 * of a signed return address says nothing that we need. The length of SVE's vectors, register 46,
 * becomes a constant; it differs by thread, so no rule may be learned from it. */
static bool patch_what_stopped(struct walk *walk)
{
    enum { NOP = 0, NEGATE_RA_STATE = 0x2d, CONST2U = 0x0a, BREGX = 0x92, VG = 46 };
    static const uint8_t length_of_vectors[] = {BREGX, VG, 0};

    walk->has_guessed = walk->found_table = false;
    if (!walk->step->pretend &&
        patch_table(walk, length_of_vectors, (const uint8_t[]){CONST2U, arch_vector_words(), 0},
                    sizeof length_of_vectors))
        return true;
    return patch_table(walk, &(const uint8_t){NEGATE_RA_STATE}, &(const uint8_t){NOP}, 1);
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *argument)
{
    const struct step *step = ((struct walk *)argument)->step;

    (void)space;
    if (write)
        return -UNW_EREADONLYREG;
    if (step->context)
        return arch_context_register(step->context, number, value) ? 0 : -UNW_EBADREG;
    if (number == ARCH_UNW_PC)
        *value = step->registers.pc;
    else if (number == ARCH_UNW_SP)
        *value = step->registers.sp;
    else if (number == ARCH_UNW_FP)
        *value = step->registers.fp;
    else if (number == ARCH_UNW_LINK && step->registers.link)
        *value = step->registers.link;
    else
        return -UNW_EBADREG;
    return 0;
}

static bool search_index(struct walk *walk, unw_dyn_remote_table_info_t index,
                         unw_proc_info_t *procedure, int needs_rules)
{
    struct libunwind_table table = {.start_ip = walk->pc,
                                    .end_ip = walk->pc + 1,
                                    .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                                    .shifted = {0}};

    *(tables_are_shifted ? &table.shifted : &table.plain) = index;
    return libunwind.search_table(libunwind.space, walk->pc, &table, procedure, needs_rules,
                                  walk) >= 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *procedure,
                          int needs_rules, void *argument)
{
    struct walk *walk = argument;
    struct loaded_elf image;

    (void)space;
    if (!loaded_elf_find(walk->step->memory, pc, &image))
        return -UNW_ESTOPUNWIND;
    walk->pc = pc;
    struct frame_index index = frame_index_open(walk->step->memory, &image);
    walk->found_table =
        index.count && search_index(walk,
                                    (unw_dyn_remote_table_info_t){.segbase = image.unwind_table,
                                                                  .table_len = index.count,
                                                                  .table_data = index.entries},
                                    procedure, needs_rules);
    uintptr_t copy = walk->found_table ? 0 : (uintptr_t)debug_frames_find(walk->step->memory, pc);
    if (copy)
        walk->found_table = search_index(
            walk,
            (unw_dyn_remote_table_info_t){.segbase = copy, .table_len = 1, .table_data = copy},
            procedure, needs_rules);
    return walk->found_table ? 0 : -UNW_ESTOPUNWIND; /* which keeps libunwind from guessing */
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *procedure, void *argument)
{
    (void)space, (void)procedure, (void)argument;
}

static int find_dynamic_list(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space, (void)list, (void)argument;
    return -UNW_ENOINFO;
}

/* libunwind calls these two without checking that they are set. */
static int refuse_name(unw_addr_space_t space, unw_word_t pc, char *name, size_t size,
                       unw_word_t *offset, void *argument)
{
    (void)space, (void)pc, (void)name, (void)size, (void)offset, (void)argument;
    return -UNW_ENOINFO;
}

static int refuse_float(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                        void *argument)
{
    (void)space, (void)number, (void)value, (void)write, (void)argument;
    return -UNW_EBADREG;
}

unw_accessors_t stepper_accessors(void)
{
    return (unw_accessors_t){
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_dynamic_list,
        .access_mem = read_memory,
        .access_reg = read_register,
        .access_fpreg = refuse_float,
        .get_proc_name = refuse_name,
    };
}

void stepper_configure(bool usable, bool shifts_tables)
{
    is_usable = usable;
    tables_are_shifted = shifts_tables;
}

static bool try_to_enter(void)
{
    const void *nobody = NULL;

    return !occupant && atomic_compare_exchange_strong(&occupant, &nobody, &me);
}

/* All processors tick at once, so threads do meet here. A step takes a few microseconds; a thread
 * that does not get its turn within a fixed number of tries gives up. */
static enum step_result step_once(unw_cursor_t *cursor, struct walk *walk)
{
    bool is_forking = occupant == &me;

    for (unsigned attempt = 0; !is_forking && !try_to_enter(); attempt++) {
        if (attempt == ENTRY_ATTEMPTS)
            return STEP_BUSY;
        arch_relax();
    }
    walk->found_table = walk->has_guessed = false;
    walk->reads_left = READS_PER_STEP;
    int result = libunwind.step(cursor);
    if (!is_forking)
        occupant = NULL;
    if (!walk->found_table || !walk->reads_left)
        return STEP_NO_TABLE;
    if (walk->has_guessed)
        return STEP_FAILED;
    return result > 0 ? STEP_DONE : result == 0 ? STEP_OUTERMOST : STEP_FAILED;
}

static enum step_result step_frames(unw_cursor_t *cursor, struct walk *walk, unsigned frames)
{
    enum step_result result = STEP_DONE;

    walk->has_guessed = false;
    if (libunwind.init_remote(cursor, libunwind.space, walk) < 0)
        return STEP_FAILED;
    while (result == STEP_DONE && frames--)
        result = step_once(cursor, walk);
    return result;
}

enum step_result stepper_step(struct step *step, unsigned frames)
{
    struct walk walk = {.step = step};
    struct registers caller = {0};
    enum step_result result;
    union libunwind_cursor room;
    unw_cursor_t *cursor = &room.known;

    if (!is_usable)
        return STEP_NO_TABLE;
    do
        result = step_frames(cursor, &walk, frames);
    while ((walk.has_guessed || (ARCH_HAS_LINK_REGISTER && result == STEP_FAILED)) &&
           patch_what_stopped(&walk));
    /* On aarch64, libunwind 1.8 takes any caller with a null frame pointer for the end. Rules are
     * learned with another, and have found the true ends already. */
    if (result == STEP_OUTERMOST && ARCH_HAS_LINK_REGISTER && !step->pretend)
        return STEP_FAILED;
    if (result != STEP_DONE)
        return result;
    /* UNW_REG_IP is the return address on every machine. */
    if (libunwind.get_reg(cursor, UNW_REG_IP, &caller.pc) < 0 ||
        libunwind.get_reg(cursor, ARCH_UNW_SP, &caller.sp) < 0 ||
        libunwind.get_reg(cursor, ARCH_UNW_FP, &caller.fp) < 0)
        return STEP_FAILED;
    step->registers = caller;
    return STEP_DONE;
}

void stepper_before_fork(void)
{
    for (unsigned attempts = 0; occupant != &me && !try_to_enter();)
        if (!sys_wait_briefly(&attempts))
            return;
}

void stepper_after_fork(bool in_child)
{
    if (in_child && occupant && occupant != &me)
        is_usable = false;
    if (in_child || occupant == &me)
        occupant = NULL;
}
