#include "unwind/stepper.h"

#include "os/system_calls.h"
#include "unwind/loaded_elf.h"

#include <stdatomic.h>

#include "os/signal_safe.h"

enum {
    READS_PER_STEP = 1 << 18, /* a wrong table can hold an endless loop */
    ENTRY_ATTEMPTS = 2000,
    MOST_HIDDEN_OPCODES = 32,
    NEGATE_RA_STATE = 0x2d,
};

struct walk {
    struct step *step;
    unsigned reads_left;
    bool found_table;
    bool has_guessed;
    uintptr_t pc;
    uintptr_t last_read;
    uintptr_t hidden[MOST_HIDDEN_OPCODES]; /* their addresses */
    unsigned hidden_count;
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
    for (unsigned i = 0; i < walk->hidden_count; i++)
        if (walk->hidden[i] - address < sizeof *word)
            ((uint8_t *)word)[walk->hidden[i] - address] = 0; /* DW_CFA_nop */
    return 0;
}

/* libunwind 1.6 stops at the opcode that marks a signed return address. It says nothing that we
 * need, so the next try reads it as no operation. False if that was not the trouble. */
static bool hide_opcode(struct walk *walk)
{
    unw_word_t word = 0;

    walk->has_guessed = walk->found_table = false;
    if (walk->hidden_count == MOST_HIDDEN_OPCODES ||
        read_memory(NULL, walk->last_read, &word, 0, walk) != 0)
        return false;
    for (size_t i = 0; i < sizeof word; i++)
        if (((const uint8_t *)&word)[i] == NEGATE_RA_STATE) {
            walk->hidden[walk->hidden_count++] = walk->last_read + i;
            return true;
        }
    return false;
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

/* The only form of .eh_frame_hdr that linkers write, and the only one that libunwind searches. */
struct table_header {
    uint8_t version;
    uint8_t pointer_encoding;
    uint8_t count_encoding;
    uint8_t entry_encoding;
    int32_t frames;
    uint32_t count;
};

enum { ENCODING_SIZE_MASK = 0x07, ENCODING_4_BYTES = 0x03, ENCODING_TABLE_RELATIVE = 0x3b };

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *procedure,
                          int needs_rules, void *argument)
{
    struct walk *walk = argument;
    struct table_header header;
    struct loaded_elf image;

    if (!loaded_elf_find(pc, &image) ||
        !memory_is_readable(walk->step->memory, image.unwind_table, sizeof header))
        return -UNW_ESTOPUNWIND;
    memcpy(&header, (const void *)image.unwind_table, sizeof header);
    if (header.version != 1 || (header.pointer_encoding & ENCODING_SIZE_MASK) != ENCODING_4_BYTES ||
        header.count_encoding != ENCODING_4_BYTES ||
        header.entry_encoding != ENCODING_TABLE_RELATIVE)
        return -UNW_ESTOPUNWIND;

    struct libunwind_table table = {.start_ip = image.start,
                                    .end_ip = image.start + image.size,
                                    .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                                    .shifted = {0}};
    *(tables_are_shifted ? &table.shifted : &table.plain) =
        (unw_dyn_remote_table_info_t){.segbase = image.unwind_table,
                                      .table_len = header.count,
                                      .table_data = image.unwind_table + sizeof header};
    walk->pc = pc;
    walk->found_table =
        libunwind.search_table(space, pc, &table, procedure, needs_rules, argument) >= 0;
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
    while (walk.has_guessed && hide_opcode(&walk));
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
