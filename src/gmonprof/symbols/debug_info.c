/* libdw's own lookups scan a whole unit for each address, and need .debug_aranges, which clang
 * does not write. So units, and then their functions, are indexed here. */
#include "symbols/debug_info.h"

#include "symbols/debug_trouble.h"
#include "symbols/demangle.h"
#include "symbols/qualify.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 256 };

struct unit {
    Dwarf_Die die;
    Dwarf_Die contents; /* in a .dwo file, for split DWARF */
    GArray *functions;
    GArray *definitions; /* of all its functions, whether or not they have code */
    bool lacks_contents;
    Dwarf_Addr discarded_end; /* of the code that the linker threw away, and left at address 0 */
};

struct debug_index {
    Dwarf_Addr bias;
    GArray *units;
    GPtrArray *allocations;
    GHashTable *local_names; /* by declaration */
    bool is_in_cplusplus;    /* the unit that is being asked about */
};

static void *keep(struct debug_index *index, const void *value, gsize size)
{
    void *copy = g_memdup2(value, size);

    g_ptr_array_add(index->allocations, copy);
    return copy;
}

static void add_ranges(struct debug_index *index, GArray *ranges, Dwarf_Die *die, const void *value,
                       gsize size, guint64 rank)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    void *kept = NULL;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 1)
            ranges_add(ranges, start, end, rank, kept = kept ?: keep(index, value, size));
}

static struct debug_index *index_units(struct binary *binary)
{
    struct debug_index *index = g_new0(struct debug_index, 1);
    Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &index->bias);
    struct unit unit = {0};
    guint8 type = 0;

    index->units = ranges_new();
    index->allocations = g_ptr_array_new();
    index->local_names = g_hash_table_new(NULL, NULL);
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, &type, &unit.die, &unit.contents) == 0;) {
        unit.lacks_contents = type == DW_UT_skeleton && !unit.contents.addr;
        if (type != DW_UT_skeleton || !unit.contents.addr)
            unit.contents = unit.die;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_ranges(index, index->units, &unit.die, &unit, sizeof unit, 0);
    }
    ranges_sort(index->units);
    binary->debug_trouble = debug_trouble_of_file(binary, dwarf);
    return index;
}

static void index_function(struct debug_index *index, struct unit *unit, Dwarf_Die *die,
                           guint depth)
{
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;

    add_ranges(index, unit->functions, die, die, sizeof *die, depth);
    if (!dwarf_hasattr(die, DW_AT_declaration))
        g_array_append_val(unit->definitions, *die);
    if (dwarf_lowpc(die, &start) == 0 && start <= 1 && dwarf_highpc(die, &end) == 0)
        unit->discarded_end = MAX(unit->discarded_end, end);
}

static void index_functions(struct debug_index *index, struct unit *unit, Dwarf_Die *parent,
                            guint depth)
{
    Dwarf_Die die;

    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            index_function(index, unit, &die, depth);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_lexical_block)
            index_functions(index, unit, &die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static const char *absolute_path(Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *directory =
        dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));

    if (!path || path[0] == '/' || !directory || directory[0] != '/')
        return path;
    g_autofree char *joined = g_canonicalize_filename(path, directory);
    return g_intern_string(joined);
}

static guint read_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return (guint)number;
}

/* Not with dwarf_decl_file, which refuses file 0 of DWARF 5 before elfutils 0.190. */
static const char *read_file(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    Dwarf_Files *files = NULL;
    Dwarf_Half version = 0;
    Dwarf_Die unit;

    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return absolute_path(&unit, dwarf_filesrc(files, number, NULL, NULL));
}

/* An inlined copy must have the name of the function's own code, if there is any. */
static void name_local_functions(struct binary *binary, const GArray *functions)
{
    for (guint i = 0; i < functions->len; i++) {
        const struct range *code = &g_array_index(functions, struct range, i);
        Dwarf_Die die = *(const Dwarf_Die *)code->value;
        const struct range *symbol =
            dwarf_hasattr(&die, DW_AT_abstract_origin)
                ? binary_find_symbol(binary, code->start + binary->debug_index->bias)
                : NULL;

        if (symbol && symbol_is_mangled(symbol->value))
            g_hash_table_insert(binary->debug_index->local_names,
                                qualify_find_declaration(die).addr, (gpointer)symbol->value);
    }
}

/* dwz moves what units share to one that has no language. */
static bool is_cplusplus(const struct debug_index *index, Dwarf_Die *die)
{
    enum { CPLUSPLUS_17 = 0x2a, CPLUSPLUS_20 = 0x2b };
    Dwarf_Die unit;
    int language = dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL));

    return language <= 0 ? index->is_in_cplusplus
                         : language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
                               language == DW_LANG_C_plus_plus_14 || language == CPLUSPLUS_17 ||
                               language == CPLUSPLUS_20;
}

static const char *find_local_name(struct debug_index *index, Dwarf_Die *die)
{
    Dwarf_Die declaration = qualify_find_declaration(*die);
    char *name = g_hash_table_lookup(index->local_names, declaration.addr);

    if (name || !dwarf_diename(&declaration) || !is_cplusplus(index, &declaration))
        return name ?: dwarf_diename(die);
    name = qualify_name(&declaration);
    g_hash_table_insert(index->local_names, declaration.addr, name);
    return name;
}

static struct named_frame describe_function(struct debug_index *index, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute))
            ?: dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));

    /* In C a linkage name is only an assembler alias, such as glibc's __GI_ ones. */
    if (!symbol_is_mangled(symbol))
        symbol = find_local_name(index, die) ?: symbol;
    return (struct named_frame){.symbol = symbol,
                                .declared_file = read_file(die, DW_AT_decl_file),
                                .declared_line = read_number(die, DW_AT_decl_line),
                                .is_cplusplus = is_cplusplus(index, die),
                                .is_external = dwarf_hasattr_integrate(die, DW_AT_external)};
}

static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die die;

    if (dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&die, address) > 0) {
            *scope = die;
            return true;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static struct named_frame *last_frame(GArray *frames)
{
    return &g_array_index(frames, struct named_frame, frames->len - 1);
}

static void add_inlined(struct debug_index *index, GArray *frames, Dwarf_Die scope,
                        Dwarf_Addr address)
{
    for (guint depth = 0; depth < DEEPEST_NESTING && enter_scope(&scope, address); depth++) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        struct named_frame frame = describe_function(index, &scope);
        last_frame(frames)->file = read_file(&scope, DW_AT_call_file);
        last_frame(frames)->line = read_number(&scope, DW_AT_call_line);
        g_array_append_val(frames, frame);
    }
}

static guint find_next_definition(const struct unit *unit, const struct named_frame *frame)
{
    guint next = G_MAXUINT;

    for (guint i = 0; i < unit->definitions->len; i++) {
        Dwarf_Die *die = &g_array_index(unit->definitions, Dwarf_Die, i);
        guint line = read_number(die, DW_AT_decl_line);
        if (line > frame->declared_line && line < next &&
            !g_strcmp0(read_file(die, DW_AT_decl_file), frame->declared_file))
            next = line;
    }
    return next;
}

/* libdw sorts the rows of discarded code in among the live ones, so there only those that are
 * within the function's own source count. */
static Dwarf_Line *find_row_among_discarded(struct unit *unit, const struct named_frame *frame,
                                            Dwarf_Addr address)
{
    guint end = find_next_definition(unit, frame);
    Dwarf_Lines *rows = NULL;
    Dwarf_Line *found = NULL;
    size_t count = 0;

    dwarf_getsrclines(&unit->die, &rows, &count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr start = 0;
        int line = 0;
        if (dwarf_lineaddr(row, &start) != 0 || start > address)
            break;
        if (dwarf_lineno(row, &line) == 0 && (guint)line >= frame->declared_line &&
            (guint)line < end &&
            !g_strcmp0(absolute_path(&unit->die, dwarf_linesrc(row, NULL, NULL)),
                       frame->declared_file))
            found = row;
    }
    return found;
}

void debug_info_find(struct binary *binary, guint64 address, GArray *frames)
{
    if (!binary->debug_index)
        binary->debug_index = index_units(binary);
    address -= binary->debug_index->bias;
    g_array_set_size(frames, 0);

    const struct range *range = ranges_find(binary->debug_index->units, address);
    if (!range)
        return;
    struct unit *unit = (struct unit *)range->value;
    binary->debug_index->is_in_cplusplus = false;
    binary->debug_index->is_in_cplusplus = is_cplusplus(binary->debug_index, &unit->contents);
    if (unit->lacks_contents && !binary->debug_trouble)
        binary->debug_trouble = debug_trouble_of_skeleton(binary, &unit->die);
    if (!unit->functions) {
        unit->functions = ranges_new();
        unit->definitions = g_array_new(false, false, sizeof(Dwarf_Die));
        index_functions(binary->debug_index, unit, &unit->contents, 0);
        ranges_sort(unit->functions);
        name_local_functions(binary, unit->functions);
    }
    range = ranges_find(unit->functions, address);
    struct named_frame outermost =
        range ? describe_function(binary->debug_index, (Dwarf_Die *)range->value)
              : (struct named_frame){0};
    g_array_append_val(frames, outermost);
    if (range)
        add_inlined(binary->debug_index, frames, *(const Dwarf_Die *)range->value, address);

    Dwarf_Line *row = address <= unit->discarded_end && last_frame(frames)->declared_file
                          ? find_row_among_discarded(unit, last_frame(frames), address)
                          : dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0) {
        last_frame(frames)->file = absolute_path(&unit->die, dwarf_linesrc(row, NULL, NULL));
        last_frame(frames)->line = (guint)line;
    }
}
