#include "unwind/plain_table.h"

#include "os/placement.h"
#include "unwind/libunwind_api.h"
#include "unwind/markers.h"
#include "unwind/word_cache.h"

#include "os/signal_safe.h"

enum { LONGEST_RECORD = 1 << 16, MOST_REMEMBERED = 4, ENCODING_RELATIVE_4_BYTES = 0x1b };
enum { COMMON_PART_BITS = 4 };

/* DWARF's DW_CFA_*. The last three have an operand in their low six bits. */
enum operation {
    NOP = 0x00,
    ADVANCE_1 = 0x02,
    ADVANCE_2 = 0x03,
    ADVANCE_4 = 0x04,
    OFFSET_EXTENDED = 0x05,
    RESTORE_EXTENDED = 0x06,
    UNDEFINED = 0x07,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE = 0x0b,
    DEFINE_FRAME = 0x0c,
    DEFINE_FRAME_REGISTER = 0x0d,
    DEFINE_FRAME_OFFSET = 0x0e,
    OFFSET_EXTENDED_SIGNED = 0x11,
    NEGATE_RETURN_STATE = 0x2d,
    ARGUMENTS_SIZE = 0x2e,
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

/* Where a register of the caller's is: at an offset from the frame, or one of these. */
#define UNSAVED INT64_C(0)
#define LOST INT64_MIN

struct reader {
    const uint8_t *next;
    const uint8_t *end;
    bool has_failed;
};

struct row {
    uint64_t frame_register;
    uint64_t frame_offset;
    int64_t saved_return;
    int64_t saved_fp;
};

struct machine {
    uint64_t code_unit;
    uint64_t data_unit; /* negative, as a rule */
    uint64_t return_register;
    uint64_t code_left; /* from the current row's address to the wanted one */
    struct row row;
    struct row initial;
    struct row remembered[MOST_REMEMBERED];
    unsigned remembered_count;
};

/* What a CIE comes to. Those of real compilers fit in these bytes. */
union common_part {
    struct {
        uint8_t code_unit;
        int8_t data_unit;
        uint8_t return_register;
        uint8_t frame_register;
        uint8_t frame_offset;
        int8_t saved_return;
        bool is_plain;
    };
    uint64_t bits;
};

static const struct plain_answer no_answer;

/* A binary has few, but each lies on a page of its own, which would have to be checked. */
SAMPLE_DATA static struct cached_word common_parts[1 << COMMON_PART_BITS];

static const uint8_t *take(struct reader *reader, uint64_t size)
{
    const uint8_t *start = reader->next;

    if (size > (uint64_t)(reader->end - start)) {
        *reader = (struct reader){.has_failed = true};
        return NULL;
    }
    reader->next += size;
    return start;
}

__attribute__((always_inline)) static inline uint32_t read_fixed(struct reader *reader, size_t size)
{
    const uint8_t *bytes = take(reader, size);
    uint32_t value = 0;

    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

/* LEB128. */
static uint64_t read_number(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 7; shift < 64; shift += 7) {
        uint64_t byte = read_fixed(reader, 1);
        value |= (byte & 0x7f) << (shift - 7);
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value;
    }
    reader->has_failed = true;
    return 0;
}

static bool open_record(struct memory *memory, uintptr_t address, struct reader *reader)
{
    uint32_t size = 0;

    if (!memory_is_readable(memory, address, sizeof size))
        return false;
    memcpy(&size, (const void *)address, sizeof size);
    address += sizeof size;
    *reader = (struct reader){(const uint8_t *)address, (const uint8_t *)(address + size), false};
    return size && size <= LONGEST_RECORD && memory_is_readable(memory, address, size);
}

static bool save(struct machine *machine, uint64_t number, int64_t place)
{
    if (number == machine->return_register)
        machine->row.saved_return = place;
    else if (number == ARCH_UNW_FP)
        machine->row.saved_fp = place;
    return number != ARCH_UNW_SP;
}

static bool save_at_offset(struct machine *machine, uint64_t number, uint64_t units)
{
    int64_t offset = (int64_t)(units * machine->data_unit);

    return offset != UNSAVED && offset != LOST && save(machine, number, offset);
}

static bool restore(struct machine *machine, uint64_t number)
{
    return save(machine, number,
                number == ARCH_UNW_FP ? machine->initial.saved_fp : machine->initial.saved_return);
}

/* The row that would come next is past the wanted address. */
static bool advance(struct machine *machine, struct reader *reader, uint64_t units)
{
    uint64_t bytes = units * machine->code_unit;

    if (bytes > machine->code_left)
        reader->next = reader->end;
    machine->code_left -= bytes;
    return true;
}

/* False for what only libunwind knows. */
static bool follow_instruction(struct machine *machine, struct reader *reader)
{
    uint32_t byte = read_fixed(reader, 1);
    uint64_t number = byte % ADVANCE;

    switch ((enum operation)(byte < ADVANCE ? byte : byte - number)) {
    case NOP:
        return true;
    case ADVANCE:
        return advance(machine, reader, number);
    case ADVANCE_1:
        return advance(machine, reader, read_fixed(reader, 1));
    case ADVANCE_2:
        return advance(machine, reader, read_fixed(reader, 2));
    case ADVANCE_4:
        return advance(machine, reader, read_fixed(reader, 4));
    case OFFSET:
        return save_at_offset(machine, number, read_number(reader, false));
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SIGNED:
        number = read_number(reader, false);
        return save_at_offset(machine, number, read_number(reader, byte != OFFSET_EXTENDED));
    case RESTORE:
        return restore(machine, number);
    case RESTORE_EXTENDED:
        return restore(machine, read_number(reader, false));
    case UNDEFINED:
        return save(machine, read_number(reader, false), LOST);
    case REMEMBER_STATE:
        if (machine->remembered_count == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->row;
        return true;
    case RESTORE_STATE:
        if (!machine->remembered_count)
            return false;
        machine->row = machine->remembered[--machine->remembered_count];
        return true;
    case DEFINE_FRAME:
        machine->row.frame_register = read_number(reader, false);
        machine->row.frame_offset = read_number(reader, false);
        return true;
    case DEFINE_FRAME_REGISTER:
        machine->row.frame_register = read_number(reader, false);
        return true;
    case DEFINE_FRAME_OFFSET:
        machine->row.frame_offset = read_number(reader, false);
        return true;
    case ARGUMENTS_SIZE:
        read_number(reader, false);
        return true;
    case NEGATE_RETURN_STATE: /* every return address has its signature taken off */
        return ARCH_HAS_LINK_REGISTER;
    }
    return false;
}

static bool follow_instructions(struct machine *machine, struct reader reader)
{
    while (reader.next < reader.end)
        if (!follow_instruction(machine, &reader))
            return false;
    return !reader.has_failed;
}

/* The encoding of addresses comes last in the data of each of these. */
static bool is_plain_augmentation(struct reader *reader)
{
    uint32_t start = read_fixed(reader, 3);

    return start == ('z' | 'R' << 8) ||
           (start == ('z' | 'P' << 8 | 'L' << 16) && read_fixed(reader, 2) == 'R');
}

static void start_machine(struct machine *machine, union common_part part)
{
    machine->code_unit = part.code_unit;
    machine->data_unit = (uint64_t)part.data_unit;
    machine->return_register = part.return_register;
    machine->row = machine->initial =
        (struct row){part.frame_register, part.frame_offset, part.saved_return, UNSAVED};
    machine->remembered_count = 0;
}

/* A CIE: what several functions' descriptions share. */
SOME_SAMPLES __attribute__((flatten)) static union common_part
read_common_part(struct memory *memory, uintptr_t address)
{
    struct machine machine = {.code_left = UINT64_MAX};
    const struct row *row = &machine.row;
    struct reader reader;

    if (!open_record(memory, address, &reader) || read_fixed(&reader, 4) != 0 ||
        read_fixed(&reader, 1) != 1 || !is_plain_augmentation(&reader))
        return (union common_part){.bits = 0};
    machine.code_unit = read_number(&reader, false);
    machine.data_unit = read_number(&reader, true);
    machine.return_register = read_fixed(&reader, 1);
    take(&reader, read_number(&reader, false) - 1);
    bool is_plain = read_fixed(&reader, 1) == ENCODING_RELATIVE_4_BYTES &&
                    follow_instructions(&machine, reader) && machine.code_left == UINT64_MAX;
    return (union common_part){
        {(uint8_t)machine.code_unit, (int8_t)machine.data_unit, (uint8_t)machine.return_register,
         (uint8_t)row->frame_register, (uint8_t)row->frame_offset, (int8_t)row->saved_return,
         is_plain && row->saved_fp == UNSAVED &&
             (machine.code_unit | -machine.data_unit | row->frame_register | row->frame_offset |
              -(uint64_t)row->saved_return) <= INT8_MAX}};
}

static union common_part find_common_part(struct memory *memory, const struct module *module,
                                          uintptr_t address)
{
    uint64_t key = (uint64_t)(module->number + 1) << 48 ^ (address - module->image.bias);
    struct cached_word *entry =
        &common_parts[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - COMMON_PART_BITS)];
    union common_part part;

    if (!cached_word_get(entry, key, &part.bits) &&
        (part = read_common_part(memory, address)).is_plain)
        cached_word_set(entry, key, part.bits);
    return part;
}

static struct plain_answer describe_caller(const struct machine *machine, uintptr_t function_end)
{
    const struct row *row = &machine->row;

    if (row->saved_return == LOST)
        return (struct plain_answer){.kind = PLAIN_OUTERMOST};
    if ((row->frame_register != ARCH_UNW_SP && row->frame_register != ARCH_UNW_FP) ||
        row->frame_offset > INT32_MAX || row->saved_fp == LOST ||
        (row->saved_return == UNSAVED && (int64_t)machine->return_register != ARCH_UNW_LINK))
        return no_answer;
    uintptr_t sp = (row->frame_register == ARCH_UNW_SP ? MARKER_SP : MARKER_FP) + row->frame_offset;
    return (struct plain_answer){
        PLAIN_CALLER,
        {.pc = row->saved_return ? (sp + (uint64_t)row->saved_return) | LOADED : MARKER_LINK,
         .sp = sp,
         .fp = row->saved_fp ? (sp + (uint64_t)row->saved_fp) | LOADED : MARKER_FP},
        function_end};
}

struct plain_answer plain_table_read(struct memory *memory, const struct module *module,
                                     uintptr_t address)
{
    uintptr_t description = frame_index_search(memory, module->index, module->number, address);
    struct machine machine;
    struct reader reader;

    if (!description || !open_record(memory, description, &reader))
        return no_answer;
    uintptr_t common_part = (uintptr_t)reader.next;
    common_part -= read_fixed(&reader, 4);
    uintptr_t function = (uintptr_t)reader.next;
    function += (uintptr_t)(int32_t)read_fixed(&reader, 4);
    uint32_t size = read_fixed(&reader, 4);
    if (address - function >= size)
        return no_answer;
    union common_part part = find_common_part(memory, module, common_part);
    if (!part.is_plain)
        return no_answer;
    start_machine(&machine, part);
    take(&reader, read_number(&reader, false));
    machine.code_left = address - function;
    return follow_instructions(&machine, reader) ? describe_caller(&machine, function + size)
                                                 : no_answer;
}
