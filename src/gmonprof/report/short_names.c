#include "report/short_names.h"

#include "model/brevity.h"
#include "model/pattern.h"
#include "report/screen.h"

#include <string.h>

enum { TAG_STEP = 2, BITS_PER_DIGIT = 4 };

/* Only names with the same last part can shorten alike. */
struct family {
    GPtrArray *members;
    gsize shared_start; /* the most bytes that another family's name begins with too */
    GHashTable *owners; /* of each form: a name, or null for several; made at first need */
};

struct short_names {
    const struct profile *profiles[2];
    GHashTable *families; /* by base name; made at first need, like the next two */
    GHashTable *twins;    /* the functions whose module has another of their name */
    GHashTable *tags;     /* how many share the first digits of each tag */
};

struct short_names *short_names_new(const struct profile *profile, const struct profile *other)
{
    return g_memdup2(&(struct short_names){.profiles = {profile, other}},
                     sizeof(struct short_names));
}

static void free_family(gpointer data)
{
    struct family *family = data;

    g_ptr_array_unref(family->members);
    g_clear_pointer(&family->owners, g_hash_table_unref);
    g_free(family);
}

void short_names_free(struct short_names *names)
{
    g_clear_pointer(&names->families, g_hash_table_unref);
    g_clear_pointer(&names->twins, g_hash_table_unref);
    g_clear_pointer(&names->tags, g_hash_table_unref);
    g_free(names);
}

static guint32 first_digits(guint32 tag, guint count)
{
    return tag >> (LONGEST_TAG - count) * BITS_PER_DIGIT;
}

static gpointer key_of(guint32 tag, guint digits)
{
    return GUINT_TO_POINTER(first_digits(tag, digits) << BITS_PER_DIGIT | digits);
}

static guint count_sharers(const struct short_names *names, guint32 tag, guint digits)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(names->tags, key_of(tag, digits)));
}

static void count_tag(struct short_names *names, guint32 tag)
{
    for (guint digits = SHORTEST_TAG; digits < LONGEST_TAG; digits += TAG_STEP)
        g_hash_table_insert(names->tags, key_of(tag, digits),
                            GUINT_TO_POINTER(count_sharers(names, tag, digits) + 1));
}

static struct family *find_family(struct short_names *names, const char *name)
{
    g_autofree char *base = brevity_base(name);
    struct family *family = g_hash_table_lookup(names->families, base);

    if (!family) {
        family = g_memdup2(&(struct family){.members = g_ptr_array_new()}, sizeof *family);
        g_hash_table_insert(names->families, g_steal_pointer(&base), family);
    }
    return family;
}

static void add_profile(struct short_names *names, const struct profile *profile, GHashTable *seen)
{
    g_autoptr(GHashTable) by_module = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; profile && i < profile->functions->len; i++) {
        struct function *function = g_ptr_array_index(profile->functions, i);
        char *key =
            g_strjoin("\n", function->name, function->module ? function->module->name : NULL, NULL);
        struct function *twins[] = {g_hash_table_lookup(by_module, key), function};

        g_hash_table_insert(by_module, key, function);
        for (gsize k = 0; twins[0] && function->module && k < G_N_ELEMENTS(twins); k++)
            if (g_hash_table_add(names->twins, twins[k]))
                count_tag(names, pattern_tag(function->name, twins[k]));
        if (!g_hash_table_add(seen, (gpointer)function->name))
            continue;
        g_ptr_array_add(find_family(names, function->name)->members, function);
        count_tag(names, pattern_tag(function->name, NULL));
    }
}

static void find_shared_starts(GHashTable *families)
{
    g_autoptr(GList) bases = g_list_sort(g_hash_table_get_keys(families), (GCompareFunc)strcmp);

    for (const GList *item = bases; item && item->next; item = item->next) {
        const char *pair[] = {item->data, item->next->data};
        gsize same = 0;

        while (pair[0][same] && pair[0][same] == pair[1][same])
            same++;
        for (gsize i = 0; i < G_N_ELEMENTS(pair); i++) {
            struct family *family = g_hash_table_lookup(families, pair[i]);
            family->shared_start = MAX(family->shared_start, same);
        }
    }
}

static void prepare(struct short_names *names)
{
    if (names->families)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    names->families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_family);
    names->twins = g_hash_table_new(NULL, NULL);
    names->tags = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(names->profiles); i++)
        add_profile(names, names->profiles[i], seen);
    find_shared_starts(names->families);
}

static void find_owners(struct family *family)
{
    family->owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; family->members->len > 1 && i < family->members->len; i++) {
        const struct function *member = g_ptr_array_index(family->members, i);
        g_autoptr(GPtrArray) forms = brevity_forms(member->name);

        g_ptr_array_add(forms, brevity_outline(member->bare_name));
        for (guint k = 0; k < forms->len; k++) {
            gpointer owner = NULL;
            bool is_known =
                g_hash_table_lookup_extended(family->owners, forms->pdata[k], NULL, &owner);
            g_hash_table_insert(family->owners, g_strdup(forms->pdata[k]),
                                !is_known || owner == member ? (gpointer)member : NULL);
        }
    }
}

static bool is_shared(struct family *family, const char *form)
{
    gpointer owner = NULL;

    if (!family->owners)
        find_owners(family);
    return g_hash_table_lookup_extended(family->owners, form, NULL, &owner) && !owner;
}

/* With the space before it. */
static char *tag_of(const struct short_names *names, const char *name, const struct function *twin)
{
    guint32 tag = pattern_tag(name, twin);
    guint digits = SHORTEST_TAG;

    while (digits < LONGEST_TAG && count_sharers(names, tag, digits) > 1)
        digits += TAG_STEP;
    return g_strdup_printf(" #%0*x", (int)digits, first_digits(tag, digits));
}

static bool may_start_another(const struct family *family, const char *start)
{
    const char *of_base = start + strspn(start, BREVITY_GAP);

    return family->members->len > 1 || strlen(of_base) <= family->shared_start ||
           strpbrk(of_base, "<(:");
}

static char *cut(const char *form, guint width, const char *tag)
{
    guint room = width - MIN(width, (guint)(strlen(BREVITY_GAP) + strlen(tag)));
    const char *end = screen_fit(form, &room);

    return end > form || !tag[0]
               ? g_strdup_printf("%.*s" BREVITY_GAP "%s", (int)(end - form), form, tag)
               : g_strdup(tag + 1);
}

char *short_names_fit(struct short_names *names, const char *name, const struct function *function,
                      guint width)
{
    prepare(names);
    const struct function *twin = g_hash_table_contains(names->twins, function) ? function : NULL;
    if (!twin && screen_width_of(name) <= width)
        return g_strdup(name);

    struct family *family = find_family(names, name);
    g_autoptr(GPtrArray) forms = brevity_forms(name);
    g_autofree char *tag = tag_of(names, name, twin);
    const char *form = name;
    for (guint i = 0; i < forms->len; i++) {
        form = g_ptr_array_index(forms, i);
        const char *ending = twin || (i && is_shared(family, form)) ? tag : "";
        if (screen_width_of(form) + strlen(ending) <= width)
            return g_strconcat(form, ending, NULL);
    }
    g_autofree char *start = cut(form, width, "");
    start[strlen(start) - strlen(BREVITY_GAP)] = '\0';
    return cut(form, width, twin || may_start_another(family, start) ? tag : "");
}

char *short_names_outline(struct short_names *names, const struct function *function)
{
    prepare(names);
    const struct function *twin = g_hash_table_contains(names->twins, function) ? function : NULL;
    g_autofree char *outline = brevity_outline(function->bare_name);
    g_autofree char *tag = twin || is_shared(find_family(names, function->name), outline)
                               ? tag_of(names, function->name, twin)
                               : NULL;

    return g_strconcat(outline, tag, NULL);
}
