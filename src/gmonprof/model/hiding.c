#include "model/hiding.h"

#include "model/origin.h"
#include "model/pattern.h"
#include "model/timings.h"

#include <string.h>

static bool names_module(const struct pattern *pattern, const struct module *module)
{
    return strstr(pattern->literal, ".so") ? pattern_matches(pattern, module->name)
                                           : g_str_equal(pattern->literal, module->name);
}

/* By function, to g_free. */
static bool *find_matches(struct profile *profile, char *const *patterns, const char *option)
{
    bool *matches = g_new0(bool, profile->functions->len);

    for (; patterns && *patterns; patterns++) {
        g_auto(Pattern) pattern = pattern_new(*patterns);
        bool has_any = false;

        for (guint i = 0; i < profile->functions->len; i++) {
            const struct function *function = g_ptr_array_index(profile->functions, i);
            if (function->module && (names_module(&pattern, function->module) ||
                                     pattern_matches_own_name(&pattern, function)))
                matches[i] = has_any = true;
        }
        if (!has_any && option)
            profile_warn(profile, "%s '%s' matches no function", option, *patterns);
    }
    return matches;
}

static bool *find_hidden(const struct hiding *hiding, struct profile *profile, bool warns)
{
    bool *is_hidden = find_matches(profile, hiding->hidden, warns ? "--hide" : NULL);
    g_autofree bool *is_shown = find_matches(profile, hiding->shown, warns ? "--show" : NULL);

    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = g_ptr_array_index(profile->functions, i);
        is_hidden[i] |= (hiding->shown && !is_shown[i] && function->module) ||
                        (hiding->keeps_only_own && origin_is_system(function));
    }
    return is_hidden;
}

/* The module's names follow, since merge stores those. False if no frame would be left, and then it
 * stays as it is. */
static bool trim_site(struct site *site, const bool *is_hidden)
{
    bool is_kept[MOST_NAMED_FRAMES];
    guint count = site->location_count;
    guint kept = 0;

    for (guint i = 0; i < count; i++)
        if ((is_kept[i] = !is_hidden[site->locations[i]->function->id]))
            site->locations[kept++] = site->locations[i];
    if (kept && kept < count) {
        site->location_count = kept;
        names_keep_frames(&site->module->names, site->address, is_kept);
    }
    return kept;
}

/* A hidden node becomes a second one for its caller's stack. */
static void splice_nodes(struct profile *profile, const bool *is_left)
{
    g_autofree guint32 *nearest = g_new(guint32, profile->nodes->len);

    for (guint32 i = 0; i < profile->nodes->len; i++) {
        struct node *node = profile_node(profile, i);
        guint32 caller = node->parent == NO_NODE ? NO_NODE : nearest[node->parent];

        nearest[i] = is_left[node->site] ? i : caller;
        if (is_left[node->site]) {
            node->parent = caller;
        } else {
            node->site = caller == NO_NODE ? SITE_HIDDEN : profile_node(profile, caller)->site;
            node->parent = caller == NO_NODE ? NO_NODE : profile_node(profile, caller)->parent;
        }
    }
}

/* Counts have no stacks, so there is no caller to give them to. */
static void drop_counts(struct profile *profile, const bool *is_hidden)
{
    guint kept = 0;

    for (guint i = 0; i < profile->calls->len; i++) {
        const struct call call = g_array_index(profile->calls, struct call, i);
        if (!is_hidden[call.to->locations[0]->function->id])
            g_array_index(profile->calls, struct call, kept++) = call;
    }
    g_array_set_size(profile->calls, kept);
    kept = 0;
    for (guint i = 0; i < profile->timings->len; i++) {
        const struct timing timing = g_array_index(profile->timings, struct timing, i);
        if (!is_hidden[timing_function(&timing)->id])
            g_array_index(profile->timings, struct timing, kept++) = timing;
    }
    g_array_set_size(profile->timings, kept);
}

void hiding_apply(const struct hiding *hiding, struct profile *profile, bool warns)
{
    g_autofree bool *is_hidden = find_hidden(hiding, profile, warns);
    g_autofree bool *is_left = g_new(bool, profile->sites->len);

    drop_counts(profile, is_hidden);
    for (guint i = 0; i < profile->sites->len; i++)
        is_left[i] = trim_site(profile_site_at(profile, i), is_hidden);
    splice_nodes(profile, is_left);
    for (guint i = 0; i < profile->calls->len; i++) {
        struct call *call = &g_array_index(profile->calls, struct call, i);
        call->from = is_left[call->from->id] ? call->from : profile_site_at(profile, SITE_HIDDEN);
    }
    profile->has_hidden_frames = true;
}
