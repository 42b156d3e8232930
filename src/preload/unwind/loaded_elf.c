#include "unwind/loaded_elf.h"

#include "os/system_calls.h"
#include "unwind/loader_list.h"

#include <sys/auxv.h>

#include "os/signal_safe.h"

/* Weak, so that a library built for an older glibc uses it on a newer one. */
__attribute__((weak)) int libc_find_object(uintptr_t address,
                                           struct found_object *found) __asm__("_dl_find_object");

bool loaded_elf_find_again(struct memory *memory, uintptr_t address, const struct link_map *likely,
                           struct loaded_elf *image)
{
    struct found_object found;

    if (libc_find_object ? libc_find_object(address, &found) != 0
                         : !loader_list_find(memory, address, likely, &found))
        return false;
    if (!found.link_map) /* it is being unloaded */
        return false;
    *image = (struct loaded_elf){
        .start = found.start,
        .size = found.end - found.start,
        .bias = found.link_map->l_addr,
        .unwind_table = found.unwind_table,
        .link_map = found.link_map,
    };
    return true;
}

bool loaded_elf_find(struct memory *memory, uintptr_t address, struct loaded_elf *image)
{
    return loaded_elf_find_again(memory, address, NULL, image);
}

size_t loaded_elf_segments(const struct loaded_elf *image, struct memory *memory,
                           const Elf64_Phdr **segments)
{
    return loader_list_segments(memory, image->link_map, image->start, segments);
}

static uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static void search_notes(struct loaded_elf *image, uintptr_t at, uintptr_t end, uintptr_t alignment)
{
    while (at + sizeof(Elf64_Nhdr) <= end) {
        const Elf64_Nhdr *note = (const void *)at;
        uintptr_t contents = round_up(at + sizeof *note + note->n_namesz, alignment);

        at = round_up(contents + note->n_descsz, alignment);
        if (contents + note->n_descsz <= end && note->n_type == NT_GNU_BUILD_ID &&
            note->n_namesz == sizeof "GNU" && !memcmp(note + 1, "GNU", sizeof "GNU") &&
            note->n_descsz <= GMON_BUILD_ID_SIZE) {
            image->build_id = (const uint8_t *)contents;
            image->build_id_size = note->n_descsz;
        }
    }
}

void loaded_elf_find_build_id(struct loaded_elf *image, struct memory *memory)
{
    const Elf64_Phdr *segments = NULL;

    for (size_t i = 0, count = loaded_elf_segments(image, memory, &segments); i < count; i++) {
        uintptr_t start = image->bias + segments[i].p_vaddr;
        if (segments[i].p_type == PT_NOTE && memory_is_readable(memory, start, segments[i].p_memsz))
            search_notes(image, start, start + segments[i].p_memsz,
                         segments[i].p_align == 8 ? 8 : 4);
    }
}

static bool file_has(struct memory *memory, const uint8_t *file, size_t size, uint64_t offset,
                     uintptr_t loaded, size_t length)
{
    return holds(size, offset, length) &&
           memory_is_readable(memory, (uintptr_t)file + offset, length) &&
           memory_is_readable(memory, loaded, length) &&
           !memcmp(file + offset, (const void *)loaded, length);
}

bool loaded_elf_is_from(const struct loaded_elf *image, struct memory *memory, const uint8_t *file,
                        size_t size)
{
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Phdr *segments = NULL;
    size_t count = loaded_elf_segments(image, memory, &segments);
    bool is_same = count && size >= sizeof *header &&
                   memory_is_readable(memory, (uintptr_t)file, sizeof *header) &&
                   file_has(memory, file, size, header->e_phoff, (uintptr_t)segments,
                            count * sizeof *segments);

    for (size_t i = 0; i < count && is_same; i++)
        if (segments[i].p_type == PT_NOTE)
            is_same = file_has(memory, file, size, segments[i].p_offset,
                               image->bias + segments[i].p_vaddr, segments[i].p_filesz);
    return is_same;
}

const void *loaded_elf_describe(const struct loaded_elf *image, struct memory *memory,
                                struct gmon_module *facts)
{
    const Elf64_Ehdr *header = (const void *)image->start;

    facts->load_bias = image->bias;
    facts->is_program = loaded_elf_is_program(image);
    facts->entry = facts->is_program ? getauxval(AT_ENTRY) - image->bias : 0;
    facts->build_id_size = image->build_id_size;
    if (image->build_id)
        memcpy(facts->build_id, image->build_id, image->build_id_size);
    if (image->start != getauxval(AT_SYSINFO_EHDR))
        return NULL;
    size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    facts->image_size = memory_is_readable(memory, image->start, size) ? (uint32_t)size : 0;
    return header;
}
