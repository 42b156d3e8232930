#include "input/port_callers.h"

#include "unwind/link_register.h"
#include "unwind/unwinder.h"

#include <math.h>

/* From the most alike to the least. */
enum likeness { SAME_PLACE, SAME_LINK, SAME_FUNCTION, PASSES_THROUGH, LIKENESSES };

struct key {
    enum likeness likeness;
    guint32 thread;
    guint32 place;
    guint32 link;
    guint32 landmark;
};

struct share {
    struct port_caller caller;
    double weight;
};

struct group {
    struct key key;
    GArray *shares;
    double weight;
};

struct entry {
    struct port_sample sample;
    guint32 count;
};

struct port_callers {
    struct port_nodes *nodes;
    GArray *entries;
    GHashTable *neighbours; /* by a key with no function */
    GHashTable *groups;
    double phase;
};

static guint hash_key(gconstpointer data)
{
    const struct key *key = data;

    return ((key->place * 1000003U + key->link) * 31 + key->thread) * 5 + key->likeness;
}

static gboolean keys_are_equal(gconstpointer first, gconstpointer second)
{
    const struct key *a = first;
    const struct key *b = second;

    return a->likeness == b->likeness && a->thread == b->thread && a->place == b->place &&
           a->link == b->link && a->landmark == b->landmark;
}

static void free_group(gpointer data)
{
    g_array_unref(((struct group *)data)->shares);
    g_free(data);
}

struct port_callers *port_callers_new(struct port_nodes *nodes)
{
    const struct port_callers callers = {
        nodes, g_array_new(false, false, sizeof(struct entry)),
        g_hash_table_new_full(hash_key, keys_are_equal, g_free, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(hash_key, keys_are_equal, free_group, NULL), 0};

    return g_memdup2(&callers, sizeof callers);
}

void port_callers_free(struct port_callers *callers)
{
    g_array_unref(callers->entries);
    g_hash_table_unref(callers->neighbours);
    g_hash_table_unref(callers->groups);
    g_free(callers);
}

static struct key neighbourhood_of(const struct port_sample *sample)
{
    return (struct key){SAME_PLACE, sample->thread, sample->pc >> GMON_NEAR_PC_BITS, sample->link,
                        sample->landmark};
}

const GArray *port_callers_near(const struct port_callers *callers,
                                const struct port_sample *sample)
{
    const struct key key = neighbourhood_of(sample);

    return g_hash_table_lookup(callers->neighbours, &key);
}

void port_callers_count(struct port_callers *callers, const struct port_sample *sample,
                        guint32 count)
{
    g_array_append_vals(callers->entries, &(struct entry){*sample, count}, 1);
}

static int hottest_first(gconstpointer first, gconstpointer second)
{
    return ORDER(((const struct entry *)second)->count, ((const struct entry *)first)->count);
}

void port_callers_survey(struct port_callers *callers)
{
    struct binary *program = callers->nodes->program;
    g_autoptr(GArray) entries = g_array_copy(callers->entries);

    g_array_sort(entries, hottest_first);
    for (guint i = 0; i < entries->len; i++) {
        const struct port_sample *sample = &g_array_index(entries, struct entry, i).sample;
        const struct key key = neighbourhood_of(sample);
        GArray *pcs = g_hash_table_lookup(callers->neighbours, &key);
        bool is_new = true;

        if (!pcs)
            g_hash_table_insert(callers->neighbours, g_memdup2(&key, sizeof key),
                                pcs = g_array_new(false, false, sizeof(guint32)));
        for (guint k = 0; k < pcs->len; k++)
            is_new &= binary_find_symbol(program, g_array_index(pcs, guint32, k)) !=
                      binary_find_symbol(program, sample->pc);
        if (is_new)
            g_array_append_val(pcs, sample->pc);
    }
}

static struct key key_for(const struct port_callers *callers, const struct port_sample *sample,
                          enum likeness likeness)
{
    const struct range *function = binary_find_symbol(callers->nodes->program, sample->pc);
    guint32 near = sample->pc >> GMON_NEAR_PC_BITS << GMON_NEAR_PC_BITS;
    guint32 start = function ? (guint32)function->start : near;

    return (struct key){likeness, sample->thread, likeness == SAME_PLACE ? MAX(start, near) : start,
                        likeness <= SAME_LINK ? sample->link : 0,
                        likeness < PASSES_THROUGH ? sample->landmark : 0};
}

static void add_share(struct port_callers *callers, struct key key, struct share share)
{
    struct group *group = g_hash_table_lookup(callers->groups, &key);

    if (!group) {
        group = g_new(struct group, 1);
        *group = (struct group){key, g_array_new(false, false, sizeof share), 0};
        g_hash_table_add(callers->groups, group);
    }
    g_array_append_val(group->shares, share);
    group->weight += share.weight;
}

void port_callers_learn(struct port_callers *callers, const struct port_sample *sample,
                        struct port_caller caller, guint32 weight)
{
    const struct profile *profile = callers->nodes->profile;

    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        add_share(callers, key_for(callers, sample, likeness), (struct share){caller, weight});
    while (caller.node != NO_NODE) {
        const struct node *node = profile_node(profile, caller.node);
        const struct port_sample outer = {
            sample->thread, (guint32)profile_site_at(profile, node->site)->address, 0, 0};
        caller.node = node->parent;
        if (node->site != SITE_CUT)
            add_share(callers, key_for(callers, &outer, PASSES_THROUGH),
                      (struct share){caller, weight});
    }
}

guint32 port_sample_node(struct port_nodes *nodes, const struct port_sample *sample,
                         struct port_caller caller)
{
    caller = port_nodes_below(nodes, caller, sample->pc & ~1U);
    return sample->landmark ? port_nodes_below(nodes, caller, sample->landmark).node : caller.node;
}

/* `call_site` is 0, or comes between the caller and the sample. */
static void charge(struct port_nodes *nodes, const struct port_sample *sample,
                   struct port_caller caller, guint32 call_site, guint32 count)
{
    guint32 index = port_sample_node(
        nodes, sample, call_site ? port_nodes_below(nodes, caller, call_site) : caller);
    struct node *node = profile_node(nodes->profile, index);

    node->samples += count;
    node->weight += (guint64)(count * nodes->period);
}

/* In whole samples. What is left over goes round by the golden ratio, so no caller is favoured. */
static bool share_out(struct port_callers *callers, struct key key,
                      const struct port_sample *sample, guint32 call_site, guint32 count)
{
    const struct group *group = g_hash_table_lookup(callers->groups, &key);
    double weight = 0;
    guint32 given = 0;

    if (!group)
        return false;
    callers->phase = fmod(callers->phase + (sqrt(5) - 1) / 2, 1);
    for (guint i = 0; i < group->shares->len && given < count; i++) {
        const struct share *share = &g_array_index(group->shares, struct share, i);
        weight += share->weight;
        guint32 due = MIN((guint32)(weight / group->weight * count + callers->phase), count);
        if (due > given)
            charge(callers->nodes, sample, share->caller, call_site, due - given);
        given = due;
    }
    return true;
}

static void charge_entry(struct port_callers *callers, const struct port_sample *sample,
                         guint32 count)
{
    struct port_nodes *nodes = callers->nodes;
    guint32 call_site = link_register_is_caller(nodes->program, sample->pc, sample->link)
                            ? gmon_hit_call_site(sample->link)
                            : 0;
    const struct port_sample at_call = {sample->thread, call_site, 0, 0};
    const struct range *function = binary_find_symbol(nodes->program, sample->pc);

    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++) {
        if (likeness == SAME_FUNCTION && call_site &&
            share_out(callers, key_for(callers, &at_call, PASSES_THROUGH), sample, call_site,
                      count))
            return;
        if (share_out(callers, key_for(callers, sample, likeness), sample, 0, count))
            return;
    }
    charge(nodes, sample,
           port_nodes_top(nodes, sample->thread,
                          !function || !unwind_names_an_interrupt(function->value)),
           call_site, count);
}

void port_callers_charge(struct port_callers *callers)
{
    for (guint i = 0; i < callers->entries->len; i++) {
        const struct entry *entry = &g_array_index(callers->entries, struct entry, i);
        charge_entry(callers, &entry->sample, entry->count);
    }
}
