#include "unwind/frame_table.h"

#include "symbols/elf_tables.h"

#include <dwarf.h>
#include <string.h>

enum { MOST_REMEMBERED = 16, ADDRESSES_SIZE = 8 };

struct entry {
    Dwarf_CIE common;
    const guint8 *instructions;
    const guint8 *end;
};

struct frame_table {
    const struct binary *binary;
    const struct processor *processor;
    GArray *ranges;
};

struct runner {
    const struct frame_table *table;
    const Dwarf_CIE *common;
    const guint8 *next;
    const guint8 *end;
    guint64 address;
    struct frame_rule rule;
    struct frame_rule first;
    struct frame_rule remembered[MOST_REMEMBERED];
    guint depth;
};

static gint64 read_number(struct runner *runner, bool is_signed)
{
    guint64 number = 0;

    for (guint shift = 0; runner->next < runner->end && shift < 56; shift += 7) {
        guint8 byte = *runner->next++;
        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return (gint64)number - (is_signed && byte & 0x40 ? (gint64)0x80 << shift : 0);
    }
    return 0;
}

static gint32 read_offset(struct runner *runner, bool is_signed)
{
    return (gint32)((guint32)read_number(runner, is_signed) *
                    (guint32)runner->common->data_alignment_factor);
}

static void advance(struct runner *runner, guint size)
{
    if (runner->end - runner->next >= size)
        runner->address += elf_number(runner->next, size, runner->table->binary->big_endian) *
                           runner->common->code_alignment_factor;
    runner->next += MIN(size, runner->end - runner->next);
}

/* SAVED_VALUES for a register that is of no interest. */
static guint index_of(const struct runner *runner, gint64 number)
{
    const guint8 *saved = runner->table->processor->saved;

    if ((guint64)number == runner->common->return_address_register)
        return RETURN_ADDRESS;
    for (guint i = 0; i < FRAME_POINTERS; i++)
        if (number == saved[i] && saved[i] != NO_REGISTER)
            return i;
    return SAVED_VALUES;
}

static void place(struct runner *runner, gint64 number, enum whereabouts where, gint32 offset)
{
    guint index = index_of(runner, number);

    if (index < SAVED_VALUES) {
        runner->rule.places[index] = (guint8)where;
        runner->rule.offsets[index] = offset;
    }
}

static void restore(struct runner *runner, gint64 number)
{
    guint index = index_of(runner, number);

    if (index < SAVED_VALUES)
        place(runner, number, runner->first.places[index], runner->first.offsets[index]);
}

static void set_base(struct runner *runner, gint64 number)
{
    guint index = index_of(runner, number);

    runner->rule.base = number == runner->table->processor->sp ? BASE_SP
                        : index < FRAME_POINTERS ? (guint8)(BASE_FRAME_POINTER + index)
                                                 : BASE_UNKNOWN;
}

/* Those whose first operand is a register. */
static bool run_on_register(struct runner *runner, guint8 operation)
{
    gint64 number = read_number(runner, false);

    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        place(runner, number, ON_THE_STACK,
              read_offset(runner, operation == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_restore_extended:
    case DW_CFA_same_value:
        restore(runner, number);
        return true;
    case DW_CFA_register:
        read_number(runner, false);
        __attribute__((fallthrough));
    case DW_CFA_undefined:
        place(runner, number, NOWHERE, 0);
        return true;
    case DW_CFA_def_cfa:
        runner->rule.size = (gint32)read_number(runner, false);
        __attribute__((fallthrough));
    case DW_CFA_def_cfa_register:
        set_base(runner, number);
        return true;
    default:
        return false;
    }
}

/* False for one that compilers for these machines do not write. */
static bool run_one(struct runner *runner)
{
    guint8 operation = *runner->next++;
    guint8 operand = operation & 0x3f;

    if ((operation & 0xc0) == DW_CFA_advance_loc)
        runner->address += operand * runner->common->code_alignment_factor;
    else if ((operation & 0xc0) == DW_CFA_offset)
        place(runner, operand, ON_THE_STACK, read_offset(runner, false));
    else if ((operation & 0xc0) == DW_CFA_restore)
        restore(runner, operand);
    else if (operation >= DW_CFA_advance_loc1 && operation <= DW_CFA_advance_loc4)
        advance(runner, 1U << (operation - DW_CFA_advance_loc1));
    else if (operation == DW_CFA_def_cfa_offset)
        runner->rule.size = (gint32)read_number(runner, false);
    else if (operation == DW_CFA_def_cfa_offset_sf)
        runner->rule.size = read_offset(runner, true);
    else if (operation == DW_CFA_remember_state && runner->depth < MOST_REMEMBERED)
        runner->remembered[runner->depth++] = runner->rule;
    else if (operation == DW_CFA_restore_state && runner->depth)
        runner->rule = runner->remembered[--runner->depth];
    else if (operation == DW_CFA_GNU_args_size)
        read_number(runner, false);
    else if (operation != DW_CFA_nop)
        return run_on_register(runner, operation);
    return true;
}

static bool run(struct runner *runner, const guint8 *start, const guint8 *end, guint32 address)
{
    runner->end = end;
    for (runner->next = start; runner->next < end && runner->address <= address;)
        if (!run_one(runner))
            return false;
    return true;
}

struct frame_rule frame_table_find(const struct frame_table *table, guint32 address)
{
    const struct range *range = ranges_find(table->ranges, address);
    const struct entry *entry = range ? range->value : NULL;
    struct runner runner = {.table = table};

    if (!entry)
        return runner.rule;
    runner.common = &entry->common;
    runner.address = range->start;
    bool is_good = run(&runner, entry->common.initial_instructions,
                       entry->common.initial_instructions_end, address);
    runner.first = runner.rule;
    if (!is_good || !run(&runner, entry->instructions, entry->end, address))
        runner.rule.base = BASE_UNKNOWN;
    return runner.rule;
}

/* What the linker has dropped is left at address 0, where a microcontroller may have other code. So
 * an entry there counts only if a function has just its extent. */
static void add_entry(struct frame_table *table, struct binary *binary, const Dwarf_CIE *common,
                      const Dwarf_FDE *own, guint32 field_address)
{
    struct runner reader = {.next = own->start + ADDRESSES_SIZE, .end = own->end};
    gsize data_size = common->augmentation_data_size;
    bool is_relative = data_size && strchr(common->augmentation, 'R') &&
                       (common->augmentation_data[data_size - 1] & 0x70) == DW_EH_PE_pcrel;
    guint32 start = (elf_word_at(binary, own->start) + (is_relative ? field_address : 0)) & ~1U;
    guint64 end = (guint64)start + elf_word_at(binary, own->start + 4);
    const struct range *function = binary_find_symbol(binary, start);
    gint64 skipped = common->augmentation[0] == 'z' ? read_number(&reader, false) : 0;

    if (skipped <= reader.end - reader.next && (start || (function && function->end == end)))
        ranges_add(table->ranges, start, end, 0,
                   start < end
                       ? g_memdup2(&(struct entry){*common, reader.next + skipped, own->end},
                                   sizeof(struct entry))
                       : NULL);
}

static void add_section(struct frame_table *table, struct binary *binary, const char *name)
{
    const guint8 *identity = (const guint8 *)elf_getident(binary->elf, NULL);
    bool is_eh = g_str_equal(name, ".eh_frame");
    GElf_Shdr header;
    Elf_Data *data = elf_find_section(binary->elf, name, &header);
    Dwarf_CFI_Entry entry;
    Dwarf_CFI_Entry common;

    if (!data || header.sh_flags & SHF_COMPRESSED)
        return;
    for (Dwarf_Off at = 0, unused; dwarf_next_cfi(identity, data, is_eh, at, &at, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < ADDRESSES_SIZE ||
            dwarf_next_cfi(identity, data, is_eh, entry.fde.CIE_pointer, &unused, &common) != 0 ||
            !dwarf_cfi_cie_p(&common))
            continue;
        add_entry(table, binary, &common.cie, &entry.fde,
                  (guint32)header.sh_addr +
                      (guint32)(entry.fde.start - (const guint8 *)data->d_buf));
    }
}

struct frame_table *frame_table_read(struct binary *binary, const struct processor *processor)
{
    struct frame_table *table = g_new(struct frame_table, 1);

    *table = (struct frame_table){binary, processor, ranges_new()};
    add_section(table, binary, ".debug_frame");
    add_section(table, binary, ".eh_frame");
    ranges_sort(table->ranges);
    return table;
}
