/* A function's instructions with their samples, each under its line of source. */
#include "report/reports.h"
#include "report/source.h"
#include "symbols/binary_names.h"
#include "symbols/disassembly.h"
#include "symbols/locate.h"

enum {
    MOST_PIECES = 8,
    CONTEXT_INSTRUCTIONS = 8,
    LONGEST_SHOWN_WHOLE = 80,
    NARROWEST_WITH_ADDRESS = 70,
    SPAN_WITHOUT_SYMBOL = 256,
};

/* A stretch of a binary that has code of the function: its own, a cold part, or one that it is
 * inlined in. */
struct piece {
    struct binary *binary;
    guint64 start;
    guint64 end;
    GPtrArray *totals; /* by site */
    GArray *instructions;
    const struct location *hottest;
    const struct function *holder;
};

struct row {
    const struct instruction *instruction;
    guint64 self;
    guint64 total;
    bool is_shown;
};

static void clear_piece(gpointer data)
{
    struct piece *piece = data;

    g_ptr_array_unref(piece->totals);
    g_clear_pointer(&piece->instructions, g_array_unref);
}

static const struct location *find_in_site(const struct site *site, const struct function *function)
{
    for (guint i = site->location_count; i-- > 0;)
        if (site->locations[i]->function == function)
            return site->locations[i];
    return NULL;
}

/* The innermost frame at that address that is declared where the function is. */
static const struct named_frame *find_frame(const struct piece *piece, guint64 address)
{
    const struct function *function = piece->hottest->function;
    const struct name *name = binary_name(piece->binary, NAME_OF_CODE, address);

    for (guint i = name->frame_count; i-- > 0;)
        if (name->frames[i].declared_line == function->line &&
            !g_strcmp0(name->frames[i].declared_file, function->file))
            return &name->frames[i];
    return piece->holder == function ? name->frames : NULL;
}

static struct piece *find_piece(GArray *pieces, struct binary *binary, const struct site *site,
                                const struct function *function)
{
    for (guint i = 0; pieces->data && i < pieces->len; i++) {
        struct piece *piece = &g_array_index(pieces, struct piece, i);
        if (piece->binary == binary && site->address - piece->start < piece->end - piece->start)
            return piece;
    }
    if (pieces->len == MOST_PIECES)
        return NULL;
    const struct range *range = binary_find_symbol(binary, site->address)
                                    ?: binary_find_unwind_range(binary, site->address);
    const struct piece piece = {.binary = binary,
                                .start = range ? range->start : site->address,
                                .end = range ? range->end : site->address + SPAN_WITHOUT_SYMBOL,
                                .totals = g_ptr_array_new(),
                                .hottest = find_in_site(site, function),
                                .holder = site->locations[0]->function};
    g_array_append_val(pieces, piece);
    return &g_array_index(pieces, struct piece, pieces->len - 1);
}

/* `totals` are by site, the largest first. Returns the weight that is in no piece. */
static guint64 find_pieces(const struct report *report, const struct function *function,
                           const GPtrArray *totals, const struct symbol_options *symbols,
                           GArray *pieces)
{
    const struct module *module = NULL;
    struct binary *binary = NULL;
    guint64 left_out = 0;

    for (guint i = 0; i < totals->len; i++) {
        struct total *total = g_ptr_array_index(totals, i);
        const struct site *site = total->subject;
        g_autoptr(GError) cause = NULL;

        if (!find_in_site(site, function) || !site->module || !site->module->record)
            continue;
        if (site->module != module)
            binary =
                locate_binary((struct profile *)report->profile, site->module, symbols, &cause);
        module = site->module;
        struct piece *piece = binary ? find_piece(pieces, binary, site, function) : NULL;
        if (piece)
            g_ptr_array_add(piece->totals, total);
        left_out += piece ? 0 : total->self;
    }
    return left_out;
}

static void charge(struct row *rows, guint count, const struct total *total)
{
    guint64 address = ((const struct site *)total->subject)->address;
    guint at = 0;

    for (guint end = count; end - at > 1;) {
        guint middle = at + (end - at) / 2;
        *(rows[middle].instruction->address <= address ? &at : &end) = middle;
    }
    rows[at].self += total->self;
    rows[at].total += total->total;
    for (guint i = at - MIN(at, CONTEXT_INSTRUCTIONS); i <= at + CONTEXT_INSTRUCTIONS && i < count;
         i++)
        rows[i].is_shown = true;
}

static struct row *make_rows(const struct piece *piece)
{
    guint count = piece->instructions->len;
    struct row *rows = g_new0(struct row, count);

    for (guint i = 0; i < count; i++) {
        rows[i].instruction = &g_array_index(piece->instructions, struct instruction, i);
        rows[i].is_shown =
            count <= LONGEST_SHOWN_WHOLE && piece->holder == piece->hottest->function;
    }
    for (guint i = 0; i < piece->totals->len; i++)
        charge(rows, count, g_ptr_array_index(piece->totals, i));
    return rows;
}

static void write_piece(const struct report *report, const struct piece *piece)
{
    g_autofree struct row *rows = make_rows(piece);

    for (guint i = 0; i < piece->instructions->len; i++) {
        const struct named_frame *frame =
            rows[i].is_shown ? find_frame(piece, rows[i].instruction->address) : NULL;
        if (!frame && !rows[i].total)
            continue;
        json_open_object(report->json, NULL);
        json_count(report->json, "address", rows[i].instruction->address);
        json_text(report->json, "text", rows[i].instruction->text);
        json_text(report->json, "file", frame ? frame->file : NULL);
        json_count(report->json, "line", frame ? frame->line : 0);
        json_weight(report->json, "self_", &report->summary, rows[i].self);
        json_weight(report->json, "total_", &report->summary, rows[i].total);
        json_close(report->json);
    }
}

static void add_blanks(struct table *table, guint count)
{
    while (count--)
        table_add(table, STYLE_PLAIN, "%s", "");
}

/* Then the margin and the address make way for the instruction. */
static bool is_narrow(const struct report *report)
{
    return report->screen.width && report->screen.width < NARROWEST_WITH_ADDRESS;
}

static void add_text(struct table *table, enum style style, const char *text)
{
    add_blanks(table, table->columns->len - 1);
    table_add(table, style, "%s", text);
}

static void add_source(struct table *table, const struct source *source, guint line)
{
    g_autofree char *text = source_line(source, line);
    g_autofree char *numbered = g_strdup_printf("%u: %s", line, g_strstrip(text));

    add_text(table, STYLE_GREEN, g_strchomp(numbered));
}

static void add_instruction(const struct report *report, struct table *table, const struct row *row,
                            bool is_its_own)
{
    if (row->total) {
        table_add_share(table, &report->summary, row->self);
        if (!is_narrow(report))
            table_add_margin(table, &report->summary, row->self);
        table_add_share(table, &report->summary, row->total);
    }
    add_blanks(table, row->total ? 0 : 2U + !is_narrow(report));
    if (!is_narrow(report))
        table_add(table, STYLE_FAINT, "%" G_GINT64_MODIFIER "x", row->instruction->address);
    table_add(table,
              row->self    ? STYLE_BOLD
              : is_its_own ? STYLE_PLAIN
                           : STYLE_FAINT,
              "  %s", row->instruction->text);
}

static void print_piece(const struct report *report, const struct piece *piece,
                        const struct source *source, const char *file)
{
    struct table *table =
        TABLE_NEW("self", is_narrow(report) ? NULL : "±", "total",
                  is_narrow(report) ? NULL : "address", "<source and instructions");
    g_autofree struct row *rows = make_rows(piece);
    g_autofree char *holder = screen_outline(&report->screen, piece->holder);
    g_autofree char *heading = g_strconcat("inlined in ", holder, ":", NULL);
    guint line = 0;

    for (guint i = 0; i < piece->instructions->len; i++) {
        if (!rows[i].is_shown && (!i || rows[i - 1].is_shown)) {
            add_text(table, STYLE_FAINT, "  ...");
            line = 0;
        }
        if (!rows[i].is_shown)
            continue;
        const struct named_frame *frame = find_frame(piece, rows[i].instruction->address);
        guint own_line = frame && !g_strcmp0(frame->file, file) ? frame->line : 0;
        if (own_line && own_line != line)
            add_source(table, source, own_line);
        line = own_line;
        add_instruction(report, table, &rows[i], frame);
    }
    fputc('\n', report->screen.out);
    if (piece->holder != piece->hottest->function)
        screen_line(&report->screen, STYLE_PLAIN, heading);
    table_print(table, &report->screen);
}

static void print_pieces(const struct report *report, const GArray *pieces,
                         const char *const *roots, guint64 left_out)
{
    const struct location *hottest = g_array_index(pieces, struct piece, 0).hottest;
    g_auto(Source) source = source_read(hottest->function, hottest->file, roots);
    g_autofree char *amount = summary_amount(&report->summary, left_out);
    g_autofree char *rest = g_strdup_printf("and %s more, in other copies of it", amount);

    screen_line(&report->screen, STYLE_PLAIN, source.heading);
    for (guint i = 0; i < pieces->len; i++)
        print_piece(report, &g_array_index(pieces, struct piece, i), &source, hottest->file);
    if (left_out)
        screen_line(&report->screen, STYLE_FAINT, rest);
}

bool report_instructions(const struct report *report, const struct function *function,
                         const char *const *roots, const struct symbol_options *symbols,
                         GError **error)
{
    g_autoptr(GPtrArray) totals = totals_by(report->profile, BY_SITE);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct piece));

    g_array_set_clear_func(pieces, clear_piece);
    totals_sort_by_total(totals);
    guint64 left_out = find_pieces(report, function, totals, symbols, pieces);
    if (!pieces->len)
        return function->module && function->module->record
                   ? FAIL(error,
                          "instructions need a sample in it, and the %s that ran; pass that with "
                          "--exe FILE",
                          function->module->name)
                   : FAIL(error, "%s is in no file, so its instructions are not known",
                          function->name);
    for (guint i = 0; i < pieces->len; i++) {
        struct piece *piece = &g_array_index(pieces, struct piece, i);
        if (!(piece->instructions = disassembly_of(piece->binary, piece->start, piece->end, error)))
            return false;
    }
    report_function(report, function);
    if (!report->json) {
        print_pieces(report, pieces, roots, left_out);
        return true;
    }
    json_open_array(report->json, "instructions");
    for (guint i = 0; i < pieces->len; i++)
        write_piece(report, &g_array_index(pieces, struct piece, i));
    json_close(report->json);
    json_close(report->json);
    return true;
}
