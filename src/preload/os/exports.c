#include "os/exports.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

enum { NOT_THE_DEFAULT_VERSION = 0x8000 };

struct gnu_hash {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_size;
    uint32_t filter_shift;
    uint64_t filter[];
};

static const Elf64_Dyn *find_entry(struct mapped_library library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library.dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

const void *exports_table(struct mapped_library library, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = find_entry(library, tag);

    return entry ? (const void *)exports_entry_address(library.bias, entry) : NULL;
}

uint64_t exports_number(struct mapped_library library, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = find_entry(library, tag);

    return entry ? entry->d_un.d_val : 0;
}

void *exports_find(struct mapped_library library, const char *name)
{
    const struct gnu_hash *table = exports_table(library, DT_GNU_HASH);
    const Elf64_Sym *symbols = exports_table(library, DT_SYMTAB);
    const Elf64_Versym *versions = exports_table(library, DT_VERSYM);
    const char *names = exports_table(library, DT_STRTAB);
    uint32_t hash = 5381;

    if (!table || !table->bucket_count || !symbols || !names)
        return NULL;
    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    const uint32_t *buckets = (const void *)(table->filter + table->filter_size);
    const uint32_t *chains = buckets + table->bucket_count - table->first_symbol;
    for (uint32_t i = buckets[hash % table->bucket_count]; i; i = chains[i] & 1 ? 0 : i + 1)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_shndx != SHN_UNDEF &&
            !(versions && versions[i] & NOT_THE_DEFAULT_VERSION) &&
            !strcmp(names + symbols[i].st_name, name))
            return (void *)(library.bias + symbols[i].st_value);
    return NULL;
}

void *exports_find_next(const char *name)
{
    bool is_after_ours = false;
    void *found = NULL;

    for (const struct link_map *map = _r_debug.r_map; map && !found; map = map->l_next) {
        if (is_after_ours)
            found = exports_find((struct mapped_library){map->l_addr, map->l_ld}, name);
        is_after_ours |= map->l_ld == _DYNAMIC;
    }
    return found;
}
