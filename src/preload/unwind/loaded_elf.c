#include "unwind/loaded_elf.h"

#include "conventions.h"
#include "os/system_calls.h"
#include "os/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

/* The program's segments may have gaps between them, in which case the loader reports only the
 * one that holds the address, and the headers are not at its start. */
static bool is_program(const struct loaded_elf *image)
{
    return !image->link_map->l_name[0];
}

bool loaded_elf_find(uintptr_t address, struct loaded_elf *image)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    *image = (struct loaded_elf){
        .start = (uintptr_t)found.dlfo_map_start,
        .size = (uintptr_t)found.dlfo_map_end - (uintptr_t)found.dlfo_map_start,
        .bias = found.dlfo_link_map->l_addr,
        .unwind_table = (uintptr_t)found.dlfo_eh_frame,
        .link_map = found.dlfo_link_map,
    };
    return true;
}

static size_t find_segments(const struct loaded_elf *image, struct memory *memory,
                            const Elf64_Phdr **segments)
{
    const Elf64_Ehdr *header = (const void *)image->start;

    if (is_program(image)) {
        *segments = (const void *)getauxval(AT_PHDR);
        return getauxval(AT_PHNUM);
    }
    if (!memory_is_readable(memory, image->start, sizeof *header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    *segments = (const void *)(image->start + header->e_phoff);
    return memory_is_readable(memory, (uintptr_t)*segments, header->e_phnum * sizeof **segments)
               ? header->e_phnum
               : 0;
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

    for (size_t i = 0, count = find_segments(image, memory, &segments); i < count; i++) {
        uintptr_t start = image->bias + segments[i].p_vaddr;
        if (segments[i].p_type == PT_NOTE && memory_is_readable(memory, start, segments[i].p_memsz))
            search_notes(image, start, start + segments[i].p_memsz,
                         segments[i].p_align == 8 ? 8 : 4);
    }
}

static bool read_link(const char *link, char path[PATH_MAX])
{
    static const char deleted[] = " (deleted)";
    long length = SYS(readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);

    if (length <= 0)
        return false;
    path[length] = '\0';
    if ((size_t)length > strlen(deleted) && !strcmp(path + length - strlen(deleted), deleted))
        path[(size_t)length - strlen(deleted)] = '\0';
    return true;
}

/* The kernel knows the file of a mapping, whatever the working directory has become. */
static bool ask_kernel_for_path(const struct loaded_elf *image, struct memory *memory,
                                char path[PATH_MAX])
{
    const Elf64_Phdr *segments = NULL;
    uintptr_t page = getauxval(AT_PAGESZ);

    for (size_t i = 0, count = find_segments(image, memory, &segments); i < count; i++) {
        uintptr_t start = image->bias + segments[i].p_vaddr;
        char link[64];

        TEXT_JOIN(link, "/proc/self/map_files/", HEX(start / page * page), "-",
                  HEX(round_up(start + segments[i].p_filesz, page)));
        if (segments[i].p_type == PT_LOAD && read_link(link, path))
            return true;
    }
    return is_program(image) && read_link("/proc/self/exe", path);
}

void loaded_elf_find_path(const struct loaded_elf *image, struct memory *memory,
                          char path[PATH_MAX])
{
    const char *name = image->link_map->l_name;

    if (name[0] != '/' && ask_kernel_for_path(image, memory, path))
        return;
    if (is_program(image))
        name = (const char *)getauxval(AT_EXECFN) ?: "";
    bool is_relative = name[0] != '/' && SYS(getcwd, path, PATH_MAX) > 0;
    text_join(path, PATH_MAX, is_relative ? TEXTS(path, "/", name) : TEXTS(name));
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
    size_t count = find_segments(image, memory, &segments);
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
                                struct gmon_module *facts, char path[PATH_MAX])
{
    struct stat file = {0};

    facts->load_bias = image->bias;
    facts->is_program = is_program(image);
    facts->entry = is_program(image) ? getauxval(AT_ENTRY) - image->bias : 0;
    facts->build_id_size = image->build_id_size;
    if (image->build_id)
        memcpy(facts->build_id, image->build_id, image->build_id_size);

    if (image->start == getauxval(AT_SYSINFO_EHDR)) {
        const Elf64_Ehdr *header = (const void *)image->start;
        size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
        text_join(path, PATH_MAX, TEXTS(GMON_VDSO_PATH));
        facts->image_size = memory_is_readable(memory, image->start, size) ? (uint32_t)size : 0;
        return header;
    }
    loaded_elf_find_path(image, memory, path);
    if (!image->build_id && SYS(newfstatat, AT_FDCWD, path, &file, 0) == 0) {
        facts->file_size = (uint64_t)file.st_size;
        facts->file_time = sys_nanoseconds(file.st_mtim);
    }
    return NULL;
}
