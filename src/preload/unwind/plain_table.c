#include "unwind/plain_table.h"

#include "unwind/libunwind_api.h"
#include "unwind/markers.h"

#include "os/signal_safe.h"

enum { LONGEST_RECORD = 1 << 16, MOST_REMEMBERED = 4, ENCODING_RELATIVE_4_BYTES = 0x1b };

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

static const struct plain_answer no_answer;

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

/* A CIE: what several functions' descriptions share. */
static bool read_common_part(struct memory *memory, uintptr_t address, struct machine *machine)
{
    struct reader reader;

    if (!open_record(memory, address, &reader) || read_fixed(&reader, 4) != 0 ||
        read_fixed(&reader, 1) != 1 || !is_plain_augmentation(&reader))
        return false;
    machine->code_unit = read_number(&reader, false);
    machine->data_unit = read_number(&reader, true);
    machine->return_register = read_fixed(&reader, 1);
    take(&reader, read_number(&reader, false) - 1);
    if (read_fixed(&reader, 1) != ENCODING_RELATIVE_4_BYTES)
        return false;
    machine->row = machine->initial = (struct row){0};
    machine->remembered_count = 0;
    machine->code_left = UINT64_MAX;
    bool is_plain = follow_instructions(machine, reader) && machine->code_left == UINT64_MAX;
    machine->initial = machine->row;
    return is_plain;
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
    if (address - function >= size || !read_common_part(memory, common_part, &machine))
        return no_answer;
    take(&reader, read_number(&reader, false));
    machine.code_left = address - function;
    return follow_instructions(&machine, reader) ? describe_caller(&machine, function + size)
                                                 : no_answer;
}
