#include "unwind/debug_frames.h"

#include "os/system_calls.h"
#include "unwind/loaded_file.h"
#include "unwind/modules.h"

#include "os/signal_safe.h"

enum { BUCKET_BITS = 10, LARGEST_COPY = 1 << 15 };

#define COMMON_ID UINT32_MAX

/* The start of a record. All but the first two fields are a function's, not a common one's. */
struct record {
    uint32_t length; /* of the rest */
    uint32_t common; /* the offset of the record that it builds on, or COMMON_ID */
    uint64_t start;
    uint64_t size;
};

struct link {
    uint32_t record;
    uint32_t next;
};

/* A copy of a section, since its file may change. Its records are chained by where they start. */
struct section {
    const uint8_t *bytes;
    size_t size;
    uint64_t lowest;
    size_t bucket_count;
    uint32_t *buckets;
    struct link *links; /* counted from 1 */
};

static const struct section no_section;
static const struct section *sections[MOST_MODULES];

/* False at the end, or at the 64-bit format, which no compiler writes unasked. */
static bool read_record(const struct section *section, size_t offset, struct record *record)
{
    *record = (struct record){0};
    if (!holds(section->size, offset, sizeof record->length))
        return false;
    memcpy(record, section->bytes + offset, lesser(sizeof *record, section->size - offset));
    return holds(section->size, offset + sizeof record->length, record->length);
}

#define FOR_EACH_RECORD(section, offset, record)                                                   \
    for (size_t offset = 0; read_record(section, offset, &(record));                               \
         (offset) += sizeof(record).length + (record).length)

static bool describes_function(const struct record *record)
{
    /* The linker leaves a start of 0 for a function that it has discarded. */
    return record->common != COMMON_ID && record->start &&
           record->length >= sizeof *record - sizeof record->length;
}

static bool make_index(struct section *section, const struct loaded_elf *image)
{
    struct record record;
    uint32_t count = 0;

    section->lowest = image->start - image->bias;
    section->bucket_count = (image->size >> BUCKET_BITS) + 1;
    section->links = sys_allocate((section->size / sizeof record + 1) * sizeof *section->links +
                                  section->bucket_count * sizeof *section->buckets);
    if (!section->links)
        return false;
    section->buckets = (uint32_t *)(section->links + section->size / sizeof record + 1);
    FOR_EACH_RECORD (section, offset, record)
        if (describes_function(&record) && record.start - section->lowest < image->size) {
            uint32_t *bucket = &section->buckets[(record.start - section->lowest) >> BUCKET_BITS];
            section->links[++count] = (struct link){(uint32_t)offset, *bucket};
            *bucket = count;
        }
    return true;
}

static const Elf64_Shdr *find_in_file(struct memory *memory, struct file_view view)
{
    static const char name[] = ".debug_frame";
    const uint8_t *file = view.bytes;
    const Elf64_Ehdr *header = (const void *)file;
    size_t size = view.size;
    size_t count = 0;
    const Elf64_Shdr *all = loaded_file_sections(view, memory, &count);

    for (size_t i = 0; i < count; i++) {
        const Elf64_Shdr *one = &all[i];
        uint64_t name_at = all[header->e_shstrndx].sh_offset + one->sh_name;
        if (one->sh_type == SHT_PROGBITS && !(one->sh_flags & SHF_COMPRESSED) &&
            one->sh_size < UINT32_MAX && holds(size, one->sh_offset, one->sh_size) &&
            holds(size, name_at, sizeof name) &&
            memory_is_readable(memory, (uintptr_t)file + name_at, sizeof name) &&
            !memcmp(file + name_at, name, sizeof name))
            return one;
    }
    return NULL;
}

static const struct section *copy_section(const struct loaded_elf *image, struct memory *memory,
                                          struct file_view view)
{
    const uint8_t *file = view.bytes;
    const Elf64_Shdr *found = find_in_file(memory, view);

    if (!found || !memory_is_readable(memory, (uintptr_t)file + found->sh_offset, found->sh_size))
        return &no_section;
    struct section *section = sys_allocate(sizeof *section + found->sh_size);
    if (!section)
        return &no_section;
    section->bytes = memcpy(section + 1, file + found->sh_offset, found->sh_size);
    section->size = found->sh_size;
    return make_index(section, image) ? section : &no_section;
}

static const struct section *load_section(const struct loaded_elf *image)
{
    static char path[PATH_MAX];
    struct memory memory = {0};
    struct file_view view = loaded_file_find(image, &memory, path) == FILE_IS_THERE
                                ? loaded_file_map(image, &memory, path)
                                : loaded_file_map_gone(image, &memory);
    const struct section *section = copy_section(image, &memory, view);

    loaded_file_unmap(view);
    return section;
}

/* The function that holds an address starts in its bucket, or in the nearest earlier one that has
 * any. Returns the offset of its record, which is never 0, or else 0. */
static size_t find_record(const struct section *section, uint64_t address, struct record *record)
{
    size_t bucket = (address - section->lowest) >> BUCKET_BITS;
    bool has_passed_one = false;

    for (; bucket < section->bucket_count && !has_passed_one; bucket--)
        for (uint32_t at = section->buckets[bucket]; at; at = section->links[at].next) {
            read_record(section, section->links[at].record, record);
            if (address - record->start < record->size)
                return section->links[at].record;
            has_passed_one |= record->start <= address;
        }
    return 0;
}

/* The two formats differ in the id, and in two bytes that version 4 has after an empty
 * augmentation. Returns the size of the copy, or 0. */
static size_t copy_common(const struct section *section, size_t offset, uint8_t *to)
{
    enum { VERSION_AT = 8, REST_AT = 10, SIZES = 2 };
    struct record record;

    if (!read_record(section, offset, &record) || record.common != COMMON_ID ||
        record.length < REST_AT || record.length > LARGEST_COPY / 2)
        return 0;
    const uint8_t *from = section->bytes + offset;
    uint32_t skipped = from[VERSION_AT] == 4 ? SIZES : 0;
    const uint32_t head[] = {record.length - skipped, 0};
    size_t size = sizeof record.length + head[0];

    if (from[VERSION_AT + 1])
        return 0;
    memcpy(to, head, sizeof head);
    to[VERSION_AT] = 1;
    to[VERSION_AT + 1] = 0;
    memcpy(to + REST_AT, from + REST_AT + skipped, size - REST_AT);
    return size;
}

const struct index_entry *debug_frames_find(struct memory *memory, uintptr_t pc)
{
    static struct module_finder finder;
    static struct {
        struct index_entry index;
        uint8_t records[LARGEST_COPY];
    } copy;
    struct record record;

    modules_doubt(&finder);
    const struct module *module = modules_find(&finder, memory, pc);
    if (!module)
        return NULL;
    const struct section **section = &sections[module->number];
    if (!*section)
        *section = load_section(&module->image);
    size_t offset = find_record(*section, pc - module->image.bias, &record);
    size_t at = offset ? copy_common(*section, record.common, copy.records) : 0;
    if (!at || record.length > LARGEST_COPY - at - sizeof record.length)
        return NULL;
    memcpy(copy.records + at, (*section)->bytes + offset, sizeof record.length + record.length);
    record.common = (uint32_t)(at + sizeof record.length);
    record.start += module->image.bias;
    memcpy(copy.records + at, &record, sizeof record);
    copy.index = (struct index_entry){INT32_MIN, (int32_t)(sizeof copy.index + at)};
    return &copy.index;
}
