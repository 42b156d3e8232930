#include "model/pattern.h"

#include "hash.h"
#include "model/brevity.h"

#include <string.h>

static void read_tag(struct pattern *pattern)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^(.* )?#([0-9a-f]{4,8})\\s*$", pattern->literal, G_REGEX_RAW, 0);

    if (g_strv_length(parts) < 3)
        return;
    pattern->words = g_regex_split_simple("\\W+", parts[1], G_REGEX_RAW, 0);
    pattern->tag = g_strdup(parts[2]);
}

struct pattern pattern_new(const char *text)
{
    struct pattern pattern = {.literal = text};

    if (!text)
        return pattern;
    bool is_brief = strstr(text, "<>") || strstr(text, "()") || strstr(text, "::");
    if (is_brief && !g_regex_match_simple("<[^>]|\\([^)]", text, 0, 0))
        pattern.outline = brevity_outline(text + strspn(text, "."));
    pattern.regex = g_regex_new(text, 0, 0, NULL);
    read_tag(&pattern);
    return pattern;
}

void pattern_clear(struct pattern *pattern)
{
    g_clear_pointer(&pattern->regex, g_regex_unref);
    g_clear_pointer(&pattern->outline, g_free);
    g_clear_pointer(&pattern->tag, g_free);
    g_clear_pointer(&pattern->words, g_strfreev);
}

bool pattern_matches(const struct pattern *pattern, const char *text)
{
    return !pattern->literal || strstr(text, pattern->literal) ||
           (pattern->regex && g_regex_match(pattern->regex, text, 0, NULL));
}

guint32 pattern_tag(const char *name, const struct function *twin)
{
    g_autofree char *file = twin && twin->file ? g_path_get_basename(twin->file) : NULL;
    g_autofree char *place = twin ? g_strdup_printf("%s:%u", file ?: "", twin->line) : g_strdup("");
    guint64 hash = gmon_hash(gmon_hash(1, place, strlen(place)), name, strlen(name));

    return (guint32)(hash * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32);
}

char *pattern_for(const struct function *function)
{
    g_autofree char *base = brevity_base(function->name);

    return g_strdup_printf("%s #%08x", base, pattern_tag(function->name, NULL));
}

static bool has_tag(const struct pattern *pattern, guint32 tag)
{
    char digits[LONGEST_TAG + 1];

    g_snprintf(digits, sizeof digits, "%08x", tag);
    return g_str_has_prefix(digits, pattern->tag);
}

/* A few digits alone could be another function's, in another profile. */
static bool has_words(const struct pattern *pattern, const char *name)
{
    for (char **word = pattern->words; *word; word++)
        if (!strstr(name, *word))
            return false;
    return true;
}

bool pattern_is_short_name(const struct pattern *pattern, const struct function *function)
{
    const char *text = pattern->literal;

    if (pattern->tag)
        return has_words(pattern, function->name) &&
               (has_tag(pattern, pattern_tag(function->name, NULL)) ||
                has_tag(pattern, pattern_tag(function->name, function)));
    if (!text || (!strpbrk(text, "<(:") && !strstr(text, BREVITY_GAP)))
        return false;
    g_autoptr(GPtrArray) forms = brevity_forms(function->name);
    bool is_cut = g_str_has_suffix(text, BREVITY_GAP) && strlen(text) > strlen(BREVITY_GAP);
    g_autofree char *start = is_cut ? g_strndup(text, strlen(text) - strlen(BREVITY_GAP)) : NULL;
    for (guint i = 0; i < forms->len; i++)
        if (start ? g_str_has_prefix(forms->pdata[i], start) : g_str_equal(forms->pdata[i], text))
            return true;
    return false;
}

static bool matches_in_brief(const struct pattern *pattern, const struct function *function)
{
    g_autofree char *outline = pattern->outline ? brevity_outline(function->bare_name) : NULL;

    return (outline && strstr(outline, pattern->outline)) ||
           pattern_is_short_name(pattern, function);
}

bool pattern_matches_function(const struct pattern *pattern, const struct function *function)
{
    return pattern_matches(pattern, function->name) ||
           pattern_matches(pattern, function->bare_name) || matches_in_brief(pattern, function);
}

bool pattern_matches_own_name(const struct pattern *pattern, const struct function *function)
{
    g_autofree char *skeleton = brevity_skeleton(function->bare_name);

    return pattern_matches(pattern, skeleton) || matches_in_brief(pattern, function) ||
           (strpbrk(pattern->literal, "<(") && strstr(function->name, pattern->literal));
}
