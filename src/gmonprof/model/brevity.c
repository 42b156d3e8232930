#include "model/brevity.h"

#include "model/syntax.h"

#include <string.h>

enum { DEEPEST_FORM = 2, MOST_SCOPES = 16 };

struct cuts {
    guint template_depth; /* arguments that are inside this many lists go */
    bool takes_parameters;
    bool leaves_no_trace;
};

enum rewriting { TIDYING, STRING, HIDDEN_SCOPES };

/* Frees `text`. */
static char *rewrite(char *text, enum rewriting which)
{
    static struct {
        const char *pattern, *replacement;
        GRegex *regex;
    } rules[] = {
        [TIDYING] = {"(?<=\\bstd::)__(?:cxx11|1|ndk1)::|\\[abi:\\w+\\]|\\(anonymous namespace\\)::|"
                     "(?:, std::(?:__1::)?(?:allocator|char_traits|default_delete)"
                     "(<(?:[^<>]++|(?1))*+>))+ ?(?=>)",
                     "", NULL},
        [STRING] = {"\\bstd::basic_string(_view)?<char>(?: (?=>))?", "std::string\\1", NULL},
        [HIDDEN_SCOPES] = {"\\b(std::)?__\\w+::|\\(anonymous namespace\\)::", "\\1", NULL},
    };
    g_autofree char *longer = text;

    rules[which].regex = rules[which].regex ?: g_regex_new(rules[which].pattern, 0, 0, NULL);
    return g_regex_replace(rules[which].regex, longer, -1, 0, rules[which].replacement, 0, NULL)
               ?: g_steal_pointer(&longer);
}

/* A lambda's parameters, and any in a template's arguments, are part of a type's name. */
static bool goes(const struct mark *mark, struct cuts cuts, guint lists, bool is_enclosed)
{
    return mark->opens == TEMPLATE_ARGUMENTS
               ? lists >= cuts.template_depth
               : mark->opens == PARAMETERS && cuts.takes_parameters && !is_enclosed;
}

static char *render(const char *name, const struct mark *marks, struct cuts cuts)
{
    GString *text = g_string_new("");
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(guint)); /* of the open lists */
    guint lambda_end = 0;

    for (guint at = syntax_name_start(name, marks); name[at]; at++) {
        const struct mark *mark = &marks[at];

        if (ends->len && g_array_index(ends, guint, ends->len - 1) < at)
            g_array_set_size(ends, ends->len - 1);
        lambda_end = name[at] == '{' ? MAX(lambda_end, mark->end) : lambda_end;
        if (!goes(mark, cuts, ends->len, ends->len || at < lambda_end)) {
            g_string_append_c(text, name[at]);
            if (mark->opens == TEMPLATE_ARGUMENTS || mark->opens == PARAMETERS)
                g_array_append_val(ends, mark->end);
            continue;
        }
        if (!cuts.leaves_no_trace)
            g_string_append_printf(text, "%c%s%c", name[at], mark->end > at + 1 ? BREVITY_GAP : "",
                                   name[mark->end]);
        else if (name[at - 1] == ' ') /* as in operator< <int> */
            g_string_truncate(text, text->len - (text->len > 0));
        at = mark->end;
        if (cuts.leaves_no_trace && mark->opens == PARAMETERS && !strncmp(name + at, ") const", 7))
            at += (guint)strlen(" const");
    }
    return g_string_free(text, false);
}

static void add_if_shorter(GPtrArray *forms, char *form)
{
    if (strlen(form) < strlen(g_ptr_array_index(forms, forms->len - 1)))
        g_ptr_array_add(forms, form);
    else
        g_free(form);
}

GPtrArray *brevity_forms(const char *name)
{
    GPtrArray *forms = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(forms, g_strdup(name));
    if (!strpbrk(name, "<(:"))
        return forms;
    g_autofree char *tidy = rewrite(rewrite(g_strdup(name), TIDYING), STRING);
    g_autofree struct mark *marks = syntax_mark(tidy);
    add_if_shorter(forms, render(tidy, marks, (struct cuts){.template_depth = G_MAXUINT}));
    for (guint depth = DEEPEST_FORM + 1; depth-- > 0;)
        add_if_shorter(forms, render(tidy, marks, (struct cuts){.template_depth = depth}));

    g_autofree char *least = render(tidy, marks, (struct cuts){.takes_parameters = true});
    g_autofree struct mark *scopes = syntax_mark(least);
    add_if_shorter(forms, g_strdup(least));
    for (guint at = 0, i = 0; i < MOST_SCOPES && (at = syntax_next_scope(least, scopes, at)); i++)
        add_if_shorter(forms, g_strconcat(BREVITY_GAP, least + at, NULL));
    return forms;
}

char *brevity_template(const char *name)
{
    g_autofree struct mark *marks = syntax_mark(name);

    for (guint at = 0; name[at]; at = syntax_skip(marks, at))
        if (marks[at].opens == TEMPLATE_ARGUMENTS)
            return render(name, marks, (struct cuts){.takes_parameters = true});
    return g_strdup(name);
}

char *brevity_skeleton(const char *name)
{
    g_autofree struct mark *marks = syntax_mark(name);

    return render(name, marks, (struct cuts){.takes_parameters = true, .leaves_no_trace = true});
}

char *brevity_outline(const char *name)
{
    return strpbrk(name, "<(:") ? rewrite(brevity_skeleton(name), HIDDEN_SCOPES) : g_strdup(name);
}

char *brevity_base(const char *name)
{
    g_autofree char *skeleton = brevity_skeleton(name);
    g_autofree struct mark *marks = syntax_mark(skeleton);
    guint start = 0;

    for (guint next = 0; (next = syntax_next_scope(skeleton, marks, start));)
        start = next;
    const char *tag = strstr(skeleton + start, "[abi:");
    return g_strndup(skeleton + start, tag ? (gsize)(tag - skeleton) - start : strlen(skeleton));
}
