#include "stepper.h"

#include "image.h"
#include "libunwind_api.h"
#include "sys.h"

#include <stdatomic.h>

enum {
    READS_PER_STEP = 1 << 18, /* a wrong table can hold an endless loop */
    ENTRY_ATTEMPTS = 2000,
};

struct walk {
    struct step *step;
    unsigned reads_left;
    bool found_table;
};

static struct libunwind libunwind;

/* One thread at a time goes into libunwind, so that its mutexes are never waited for. */
static _Atomic(const void *) occupant;
static THREAD_LOCAL char me;
static bool is_unsafe; /* a fork caught another thread inside */

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                       void *argument)
{
    struct walk *walk = argument;

    (void)space;
    if (write || !walk->reads_left)
        return -UNW_EINVAL;
    walk->reads_left--;
    if (walk->step->pretend && walk->step->pretend(address, word))
        return 0;
    return memory_read(walk->step->memory, address, word) ? 0 : -UNW_EINVAL;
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
    struct image image;

    if (!image_find(pc, &image) ||
        !memory_is_readable(walk->step->memory, image.unwind_table, sizeof header))
        return -UNW_ESTOPUNWIND;
    memcpy(&header, (const void *)image.unwind_table, sizeof header);
    if (header.version != 1 || (header.pointer_encoding & ENCODING_SIZE_MASK) != ENCODING_4_BYTES ||
        header.count_encoding != ENCODING_4_BYTES ||
        header.entry_encoding != ENCODING_TABLE_RELATIVE)
        return -UNW_ESTOPUNWIND;

    unw_dyn_info_t table = {
        .start_ip = image.start,
        .end_ip = image.start + image.size,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = image.unwind_table,
                  .table_len = header.count,
                  .table_data = image.unwind_table + sizeof header},
    };
    /* On any error but "no information", libunwind makes no guesses of its own. */
    walk->found_table =
        libunwind.search_table(space, pc, &table, procedure, needs_rules, argument) >= 0;
    return walk->found_table ? 0 : -UNW_ESTOPUNWIND;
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

void stepper_load(void)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_dynamic_list,
        .access_mem = read_memory,
        .access_reg = read_register,
    };

    libunwind_load(&libunwind, &accessors);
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
    walk->found_table = false;
    walk->reads_left = READS_PER_STEP;
    int result = libunwind.step(cursor);
    if (!is_forking)
        occupant = NULL;
    if (!walk->found_table || !walk->reads_left)
        return STEP_NO_TABLE;
    return result > 0 ? STEP_DONE : result == 0 ? STEP_OUTERMOST : STEP_FAILED;
}

enum step_result stepper_step(struct step *step, unsigned frames)
{
    struct walk walk = {.step = step};
    struct registers caller = {0};
    unw_cursor_t cursor;

    if (!libunwind.space || is_unsafe)
        return STEP_NO_TABLE;
    if (libunwind.init_remote(&cursor, libunwind.space, &walk) < 0)
        return STEP_FAILED;
    while (frames--) {
        enum step_result result = step_once(&cursor, &walk);
        if (result != STEP_DONE)
            return result;
    }
    /* UNW_REG_IP is the return address on every machine. */
    if (libunwind.get_reg(&cursor, UNW_REG_IP, &caller.pc) < 0 ||
        libunwind.get_reg(&cursor, ARCH_UNW_SP, &caller.sp) < 0 ||
        libunwind.get_reg(&cursor, ARCH_UNW_FP, &caller.fp) < 0)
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
        is_unsafe = true;
    if (in_child || occupant == &me)
        occupant = NULL;
}
