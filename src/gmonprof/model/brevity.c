#include "model/brevity.h"

#include <string.h>

enum step { TEMPLATE_ARGUMENTS, PARAMETERS, RETURN_TYPE, HIDDEN_SCOPES, OUTER_SCOPE, BRACKETS };

/* Frees `text`. */
static char *take_step(char *text, enum step step)
{
    static struct {
        const char *pattern, *replacement;
        GRegex *regex;
    } steps[] = {
        [TEMPLATE_ARGUMENTS] = {"(?<=[\\w)])(?<!operator)(<(?:[^<>]++|(?1))*+>)", "<>", NULL},
        [PARAMETERS] = {"(?<=[^\\s:])(?<!operator)(\\((?:[^()]++|(?1))*+\\))( const)?(?=$|::)",
                        "()", NULL},
        [RETURN_TYPE] = {"^([ +]*+)[^()]* (?=\\S*<>\\(\\)$)", "\\1", NULL},
        [HIDDEN_SCOPES] = {"(std::)?__\\w+::|\\(anonymous namespace\\)::", "\\1", NULL},
        [OUTER_SCOPE] = {"^([ +]*+)(?:[^:(]|\\(\\))+::", "\\1..", NULL},
        [BRACKETS] = {"<>|(?<!operator)\\(\\)", "", NULL},
    };
    g_autofree char *longer = text;

    steps[step].regex = steps[step].regex ?: g_regex_new(steps[step].pattern, 0, 0, NULL);
    return g_regex_replace(steps[step].regex, longer, -1, 0, steps[step].replacement, 0, NULL)
               ?: g_steal_pointer(&longer);
}

char *brevity_fit(const char *name, guint width, guint (*measure)(const char *text))
{
    enum { MOST_SCOPES = 16 };
    char *text = g_strdup(name);

    for (guint i = 0; i < OUTER_SCOPE + MOST_SCOPES && measure(text) > width; i++)
        text = take_step(text, MIN(i, OUTER_SCOPE));
    return text;
}

char *brevity_outline(const char *name)
{
    char *text = g_strdup(name);

    for (enum step step = 0; step <= BRACKETS && strpbrk(name, "<(:"); step++)
        text = step == OUTER_SCOPE ? text : take_step(text, step);
    return text;
}

char **brevity_scopes(const char *name)
{
    g_autofree char *outline = strstr(name, "::") ? brevity_outline(name) : NULL;

    return g_strsplit(outline ?: "", "::", 0);
}
