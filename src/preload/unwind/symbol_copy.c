#include "unwind/symbol_copy.h"

#include "os/exports.h"
#include "os/system_calls.h"
#include "os/text.h"
#include "unwind/loaded_file.h"

#include "os/signal_safe.h"

struct symbol_table {
    const Elf64_Sym *entries;
    size_t count;
    const char *strings;
    size_t strings_size;
};

static struct symbol_table find_in_file(struct file_view view, struct memory *memory)
{
    size_t count = 0;
    const Elf64_Shdr *all = loaded_file_sections(view, memory, &count);

    for (size_t i = 0; i < count; i++) {
        if (all[i].sh_type != SHT_SYMTAB || all[i].sh_link >= count)
            continue;
        const Elf64_Shdr *strings = &all[all[i].sh_link];
        if (holds(view.size, all[i].sh_offset, all[i].sh_size) &&
            holds(view.size, strings->sh_offset, strings->sh_size))
            return (struct symbol_table){
                (const void *)(view.bytes + all[i].sh_offset), all[i].sh_size / sizeof(Elf64_Sym),
                (const char *)view.bytes + strings->sh_offset, strings->sh_size};
    }
    return (struct symbol_table){0};
}

static uint32_t read_word(struct memory *memory, uintptr_t table, size_t index, uint32_t otherwise)
{
    const uint32_t *word = (const uint32_t *)table + index;

    return memory_is_readable(memory, (uintptr_t)word, sizeof *word) ? *word : otherwise;
}

/* The last symbol ends the chain of the highest bucket. */
static size_t count_by_gnu_hash(struct memory *memory, uintptr_t table, size_t most_words)
{
    enum { BUCKETS, FIRST_SYMBOL, FILTER_LONGS, HEAD_WORDS = 4 };
    size_t buckets = lesser(read_word(memory, table, BUCKETS, 0), most_words);
    size_t first = read_word(memory, table, FIRST_SYMBOL, 0);
    size_t buckets_at = HEAD_WORDS + 2 * (size_t)read_word(memory, table, FILTER_LONGS, 0);
    size_t last = 0;

    for (size_t i = 0; i < buckets; i++)
        last += excess(read_word(memory, table, buckets_at + i, 0), last);
    if (last < first)
        return 0;
    while (last < most_words &&
           !(read_word(memory, table, buckets_at + buckets + last - first, 1) & 1))
        last++;
    return last + 1;
}

static struct symbol_table find_in_memory(const struct loaded_elf *image, struct memory *memory)
{
    struct symbol_table table = {0};

    for (const Elf64_Dyn *entry = image->link_map->l_ld;
         memory_is_readable(memory, (uintptr_t)entry, sizeof *entry) && entry->d_tag; entry++) {
        uintptr_t address = exports_entry_address(image->bias, entry);

        if (entry->d_tag == DT_SYMTAB)
            table.entries = (const void *)address;
        else if (entry->d_tag == DT_STRTAB)
            table.strings = (const char *)address;
        else if (entry->d_tag == DT_STRSZ)
            table.strings_size = entry->d_un.d_val;
        else if (entry->d_tag == DT_HASH)
            table.count = read_word(memory, address, 1, 0);
        else if (entry->d_tag == DT_GNU_HASH)
            table.count = count_by_gnu_hash(memory, address, image->size / sizeof(uint32_t));
    }
    return table;
}

static bool is_usable(const struct symbol_table *table, struct memory *memory, size_t most)
{
    enum { READ_PER_KEPT = 4 }; /* bounds the time that is spent on a table that will not fit */

    return table->entries && table->strings && table->count && table->strings_size &&
           table->strings_size / READ_PER_KEPT <= most &&
           table->count * sizeof *table->entries / READ_PER_KEPT <= most &&
           (uintptr_t)table->entries % _Alignof(Elf64_Sym) == 0 &&
           memory_is_readable(memory, (uintptr_t)table->entries,
                              table->count * sizeof *table->entries) &&
           memory_is_readable(memory, (uintptr_t)table->strings, table->strings_size) &&
           !table->strings[table->strings_size - 1];
}

/* As a perf map has them. With a null `out` it only measures, and stops once it is past `room`. */
static size_t write_lines(const struct symbol_table *table, char *out, size_t room)
{
    size_t size = 0;

    for (size_t i = 0; i < table->count && size < room; i++) {
        const Elf64_Sym *entry = &table->entries[i];
        if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || !entry->st_shndx || !entry->st_size ||
            entry->st_name >= table->strings_size)
            continue;
        const char *const *parts = TEXTS(HEX(entry->st_value), " ", HEX(entry->st_size), " ",
                                         table->strings + entry->st_name, "\n");
        if (out)
            text_join(out + size, room - size, parts);
        for (; *parts; parts++)
            size += strlen(*parts);
    }
    return size;
}

static size_t copy_table(struct symbol_table table, struct memory *memory, struct gmon_arena *arena,
                         uint32_t place, size_t most)
{
    size_t size = is_usable(&table, memory, most) ? write_lines(&table, NULL, most) : 0;
    struct gmon_names *copy =
        size && size < most ? gmon_chunk_claim(arena, sizeof *copy + size + 1) : NULL;

    if (!copy)
        return 0;
    copy->module = place;
    write_lines(&table, copy->bytes, size + 1);
    gmon_chunk_publish(&copy->chunk, GMON_CHUNK_SYMBOLS);
    return size;
}

size_t symbol_copy(const struct loaded_elf *image, const char *path, struct gmon_arena *arena,
                   uint32_t place, size_t most)
{
    struct memory memory = {0};
    struct file_view view =
        path ? loaded_file_map(image, &memory, path) : loaded_file_map_gone(image, &memory);
    size_t size = copy_table(find_in_file(view, &memory), &memory, arena, place, most);

    loaded_file_unmap(view);
    memory = (struct memory){0};
    return size ?: copy_table(find_in_memory(image, &memory), &memory, arena, place, most);
}
