/* A port counts every sample by its address, and keeps the stacks of only some. This shares out
 * each address's samples among the callers of the stacks that are most like it. */
#ifndef GMONPROF_PORT_CALLERS_H
#define GMONPROF_PORT_CALLERS_H

#include "input/port_nodes.h"

struct port_sample {
    guint32 thread; /* the port's number */
    guint32 pc;
    guint32 link;     /* 0 where there is a landmark, as in the port's table */
    guint32 landmark; /* shown as if `pc` had called it, or 0 */
};

struct port_callers;

struct port_callers *port_callers_new(struct port_nodes *nodes);
void port_callers_free(struct port_callers *callers);
typedef struct port_callers PortCallers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PortCallers, port_callers_free)

/* First each entry of the port's table, then a survey of those, each stack that it kept, and the
 * sharing out. */
void port_callers_count(struct port_callers *callers, const struct port_sample *sample,
                        guint32 count);
void port_callers_survey(struct port_callers *callers);
void port_callers_learn(struct port_callers *callers, const struct port_sample *sample,
                        struct port_caller caller, guint32 weight);
void port_callers_charge(struct port_callers *callers);

/* The hottest counted pc of each function near the sample's, with its thread and link, or null. */
const GArray *port_callers_near(const struct port_callers *callers,
                                const struct port_sample *sample);

/* The node in which such a sample ends. */
guint32 port_sample_node(struct port_nodes *nodes, const struct port_sample *sample,
                         struct port_caller caller);

#endif
