#include "model/syntax.h"

#include <string.h>

#define KEYWORD "operator"
#define OPENERS "(<[{"
#define CLOSERS ")>]}"

static bool is_in_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter & 0x80;
}

/* Of the keyword and the sign, or 0. A conversion's type is left to be read as any other. */
static guint operator_length(const char *name, guint at)
{
    static const char *const signs[] = {
        "()", "[]", "<=>", "<<=",    ">>=",  "->*",       "<<",      ">>",    "<=", ">=",
        "->", "<",  ">",   " new[]", " new", " delete[]", " delete", "\"\" ", " "};

    if (name[at] != KEYWORD[0] || strncmp(name + at, KEYWORD, strlen(KEYWORD)) != 0 ||
        (at && is_in_word(name[at - 1])) || is_in_word(name[at + strlen(KEYWORD)]))
        return 0;
    const char *sign = name + at + strlen(KEYWORD);
    gsize length = strspn(sign, "+-*/%^&|~!=,");
    for (gsize i = G_N_ELEMENTS(signs); i-- > 0;)
        length = strncmp(sign, signs[i], strlen(signs[i])) ? length : strlen(signs[i]);
    bool has_spacer = sign[length] == ' ' && sign[length + 1] == '<';
    return (guint)(strlen(KEYWORD) + length + has_spacer);
}

static enum bracket kind_of(const char *name, const struct mark *marks, guint at)
{
    char before = *(at ? &name[at - 1] : " ");
    bool follows_name = is_in_word(before) || (at && marks[at - 1].is_operator) || before == ']';

    if (name[at] == '(')
        return follows_name || before == '>' ? PARAMETERS : OTHER_BRACKET;
    if (name[at] != '<')
        return OTHER_BRACKET;
    if (follows_name)
        return TEMPLATE_ARGUMENTS;
    bool is_sign = before == ')' || (before == '<' && name[at + 1] == '('); /* as in (N)<<(4) */
    return is_sign ? NO_BRACKET : OTHER_BRACKET;
}

static void close_bracket(const char *name, struct mark *marks, GArray *open, guint at)
{
    char opener = OPENERS[strchr(CLOSERS, name[at]) - CLOSERS];

    if (name[at] == '>' && at && name[at - 1] == '-')
        return;
    for (; open->len; g_array_set_size(open, open->len - 1)) {
        guint start = g_array_index(open, guint, open->len - 1);
        if (name[start] == opener) {
            marks[start].opens = kind_of(name, marks, start);
            marks[start].end = at;
            g_array_set_size(open, open->len - 1);
            return;
        }
        if (name[start] != '<') /* which may have been a comparison */
            return;
    }
}

struct mark *syntax_mark(const char *name)
{
    struct mark *marks = g_new0(struct mark, strlen(name) + 1);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(guint));

    for (guint at = 0, operator_end = 0; name[at]; at++) {
        operator_end = at < operator_end ? operator_end : at + operator_length(name, at);
        if (at < operator_end)
            marks[at].is_operator = true;
        else if (strchr(CLOSERS, name[at]))
            close_bracket(name, marks, open, at);
        else if (strchr(OPENERS, name[at]) && kind_of(name, marks, at))
            g_array_append_val(open, at);
    }
    return marks;
}

guint syntax_name_start(const char *name, const struct mark *marks)
{
    bool has_met_operator = false;
    guint start = 0;
    guint found = 0;

    for (guint at = 0; name[at]; at = syntax_skip(marks, at)) {
        has_met_operator |= marks[at].is_operator;
        /* Not the space of f() const::{lambda()#1}. */
        bool is_qualifier = name[at + 1] == '&' || !strncmp(name + at, " const::", 8);
        if (name[at] == ' ' && !has_met_operator && !is_qualifier)
            start = at + 1;
        if (marks[at].opens == PARAMETERS)
            found = name[at - 1] == '>' && !marks[at - 1].is_operator ? start : 0;
    }
    return found;
}

guint syntax_next_scope(const char *name, const struct mark *marks, guint from)
{
    for (guint at = from; name[at]; at = syntax_skip(marks, at)) {
        if (marks[at].is_operator && name[at] == ' ' && name[at + 1] != '<')
            return 0; /* the scopes of a conversion's type are not its own */
        if (name[at] == ':' && name[at + 1] == ':')
            return at + 2;
    }
    return 0;
}
