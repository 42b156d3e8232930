#include "input/port_nodes.h"

#include "cells.h"
#include "recording.h"
#include "symbols/overlays.h"

struct child {
    struct port_caller caller;
    guint32 site;
    guint32 node;
};

static guint hash_child(gconstpointer key)
{
    const struct child *child = key;

    return (child->caller.node * 1000003U + child->site) * 31 + child->caller.thread;
}

static gboolean children_are_equal(gconstpointer first, gconstpointer second)
{
    const struct child *a = first;
    const struct child *b = second;

    return a->caller.node == b->caller.node && a->caller.thread == b->caller.thread &&
           a->site == b->site;
}

static bool has_hashed_pcs(const struct gmon_header *header, guint32 size)
{
    const struct gmon_chunk *module = gmon_chunk_next(header, size, NULL);

    return module && module->count == GMON_HAS_HASHED_PCS;
}

struct port_nodes *port_nodes_new(struct profile *profile, struct process *process,
                                  struct binary *program, const struct gmon_header *header,
                                  guint32 size)
{
    struct port_nodes *nodes = g_new(struct port_nodes, 1);
    guint32 threads = 0;

    *nodes = (struct port_nodes){
        profile, process, program, NS_PER_SECOND / MAX(header->rate, 1),
        .children = g_hash_table_new_full(hash_child, children_are_equal, g_free, NULL)};
    GMON_FOR_EACH_CHUNK (chunk, header, size)
        if (chunk->kind == GMON_CHUNK_THREAD && chunk->size >= sizeof(struct gmon_thread) &&
            threads < GMON_HIT_THREAD_MASK)
            nodes->records[++threads] = (const void *)chunk;
    nodes->has_threads = threads;
    nodes->hashes_pcs = has_hashed_pcs(header, size);
    return nodes;
}

void port_nodes_free(struct port_nodes *nodes)
{
    g_hash_table_unref(nodes->children);
    g_free(nodes);
}

static struct port_caller find_child(struct port_nodes *nodes, struct port_caller caller,
                                     guint32 site)
{
    struct child wanted = {caller, site, 0};
    const struct child *child = g_hash_table_lookup(nodes->children, &wanted);

    if (child)
        return (struct port_caller){child->node, caller.thread};
    wanted.node = profile_add_node(
        nodes->profile,
        (struct node){.parent = caller.node, .site = site, .thread = caller.thread});
    g_hash_table_add(nodes->children, g_memdup2(&wanted, sizeof wanted));
    return (struct port_caller){wanted.node, caller.thread};
}

struct port_caller port_nodes_top(struct port_nodes *nodes, guint32 number, bool is_cut)
{
    const struct gmon_thread *record = nodes->records[number & GMON_HIT_THREAD_MASK];
    g_autofree char *name = record ? g_strndup(record->name, sizeof record->name)
                                   : g_strdup(nodes->has_threads ? "[other]" : "[all]");
    const struct port_caller top = {NO_NODE, profile_find_thread(nodes->profile, nodes->process,
                                                                 record ? record->id : 0, name)};

    return is_cut ? find_child(nodes, top, SITE_CUT) : top;
}

struct port_caller port_nodes_below(struct port_nodes *nodes, struct port_caller caller,
                                    guint32 address)
{
    return find_child(nodes, caller,
                      address ? profile_site(nodes->profile, nodes->process->program, address)->id
                              : SITE_CODE);
}

guint32 port_nodes_locate(const struct port_nodes *nodes, guint32 pc)
{
    return nodes->hashes_pcs && pc & GMON_HASHED_PC ? overlays_find_sample(nodes->program, pc) : pc;
}

guint32 port_nodes_thread_id(const struct port_nodes *nodes, guint32 number)
{
    const struct gmon_thread *record = nodes->records[number & GMON_HIT_THREAD_MASK];

    return record && record->id ? record->id : 1;
}
