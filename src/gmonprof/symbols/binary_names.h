/* Asks a binary what is at an address. Each answer is worked out once, and lasts. */
#ifndef GMONPROF_BINARY_NAMES_H
#define GMONPROF_BINARY_NAMES_H

#include "symbols/binary.h"

const struct name *binary_name(struct binary *binary, enum name_kind kind, guint64 address);

/* Its trouble is what the questions so far have met. */
struct file_facts binary_file_facts(const struct binary *binary);

#endif
