#include "os/exports.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { NOT_THE_DEFAULT_VERSION = 0x8000 };

struct gnu_hash {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_size;
    uint32_t filter_shift;
    uint64_t filter[];
};

/* The loader has added the bias already, unless the section is read-only. */
static const void *find_table(const struct link_map *map, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return (const void *)(entry->d_un.d_ptr +
                                  (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0));
    return NULL;
}

static void *find_in(const struct link_map *map, const char *name, uint32_t hash)
{
    const struct gnu_hash *table = find_table(map, DT_GNU_HASH);
    const Elf64_Sym *symbols = find_table(map, DT_SYMTAB);
    const Elf64_Versym *versions = find_table(map, DT_VERSYM);
    const char *names = find_table(map, DT_STRTAB);

    if (!table || !table->bucket_count || !symbols || !names)
        return NULL;
    const uint32_t *buckets = (const void *)(table->filter + table->filter_size);
    const uint32_t *chains = buckets + table->bucket_count - table->first_symbol;
    for (uint32_t i = buckets[hash % table->bucket_count]; i; i = chains[i] & 1 ? 0 : i + 1)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_shndx != SHN_UNDEF &&
            !(versions && versions[i] & NOT_THE_DEFAULT_VERSION) &&
            !strcmp(names + symbols[i].st_name, name))
            return (void *)(map->l_addr + symbols[i].st_value);
    return NULL;
}

void *exports_find_next(const char *name)
{
    uint32_t hash = 5381;
    bool is_after_ours = false;
    void *found = NULL;

    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    for (const struct link_map *map = _r_debug.r_map; map && !found; map = map->l_next) {
        found = is_after_ours ? find_in(map, name, hash) : NULL;
        is_after_ours |= map->l_ld == _DYNAMIC;
    }
    return found;
}
