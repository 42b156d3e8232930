/* Reads the tables of an ELF file that say where functions are. */
#ifndef GMONPROF_ELF_TABLES_H
#define GMONPROF_ELF_TABLES_H

#include "symbols/binary.h"

/* From .symtab, or failing that .dynsym and MiniDebugInfo. */
void elf_add_symbols(struct binary *binary, GArray *ranges);

/* A set of their addresses. */
GHashTable *elf_find_thumb_functions(const struct binary *binary);

/* Names each PLT stub NAME@plt. */
void elf_add_stubs(struct binary *binary, GArray *ranges);

GArray *elf_read_unwind_ranges(const struct binary *binary);

/* The contents of the first section of that name, or null. They are in the file's byte order,
 * unless they are symbols. */
Elf_Data *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);

/* A 32-bit number in the binary's byte order. */
guint32 elf_word_at(const struct binary *binary, const void *bytes);

guint64 elf_number(const guint8 *bytes, unsigned size, bool big_endian);

/* The bytes of the instructions at an address, or null. */
const guint8 *elf_code_at(const struct binary *binary, guint64 address, gsize size);

#endif
