/* The nodes that one part of a port's profile adds, each made once. */
#ifndef GMONPROF_PORT_NODES_H
#define GMONPROF_PORT_NODES_H

#include "symbols/binary.h"

struct port_nodes {
    struct profile *profile;
    struct process *process;
    struct binary *program;
    double period;
    const struct gmon_thread *records[GMON_HIT_THREAD_MASK + 1];
    bool has_threads;
    bool hashes_pcs;
    GHashTable *children;
};

/* Where a function was called from: a node, or NO_NODE for the first function of a thread. */
struct port_caller {
    guint32 node;
    guint32 thread;
};

struct port_nodes *port_nodes_new(struct profile *profile, struct process *process,
                                  struct binary *program, const struct gmon_header *header,
                                  guint32 size);
void port_nodes_free(struct port_nodes *nodes);
typedef struct port_nodes PortNodes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PortNodes, port_nodes_free)

/* For the thread that the port numbers so: the top of a whole stack, or of a cut one. */
struct port_caller port_nodes_top(struct port_nodes *nodes, guint32 number, bool is_cut);

struct port_caller port_nodes_below(struct port_nodes *nodes, struct port_caller caller,
                                    guint32 address);

/* Of a pc as the port wrote it. */
guint32 port_nodes_locate(const struct port_nodes *nodes, guint32 pc);

/* For events and passes, in which 0 would stand for several threads. */
guint32 port_nodes_thread_id(const struct port_nodes *nodes, guint32 number);

#endif
