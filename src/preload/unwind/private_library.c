#include "unwind/private_library.h"

#include "os/system_calls.h"
#include "unwind/library_file.h"

#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* DT_RELRSZ and DT_RELR, which older headers lack. */
enum { TAG_PACKED_SIZE = 35, TAG_PACKED = 36 };

/* A writable segment is small, and is copied. */
static long place_segment(char *base, const struct library_file *file, const Elf64_Phdr *segment)
{
    size_t lead = segment->p_vaddr % getauxval(AT_PAGESZ);

    if (segment->p_offset + segment->p_filesz > file->size)
        return -ENOEXEC;
    if (segment->p_flags & PF_W) {
        memcpy(base + segment->p_vaddr, file->bytes + segment->p_offset, segment->p_filesz);
        return 0;
    }
    long address = SYS(mmap, base + segment->p_vaddr - lead, segment->p_filesz + lead,
                       PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0),
                       MAP_PRIVATE | MAP_FIXED, file->descriptor, segment->p_offset - lead);
    return address < 0 ? address : 0;
}

static bool is_for_this_machine(const struct library_file *file)
{
    const Elf64_Ehdr *header = (const void *)file->bytes;

    return file->size >= sizeof *header && !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_machine == ARCH_ELF_MACHINE &&
           header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) <= file->size;
}

static long map_segments(struct mapped_library *library, const struct library_file *file)
{
    const Elf64_Ehdr *header = (const void *)file->bytes;
    size_t size = 0;
    size_t dynamic = 0;
    long error = 0;

    if (!is_for_this_machine(file))
        return -ENOEXEC;
    const Elf64_Phdr *segments = (const void *)(file->bytes + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_LOAD)
            size = segments[i].p_vaddr + segments[i].p_memsz;
        if (segments[i].p_type == PT_DYNAMIC)
            dynamic = segments[i].p_vaddr;
    }
    if (!dynamic)
        return -ENOEXEC;
    char *base = sys_allocate(size);
    if (!base)
        return -ENOMEM;
    for (size_t i = 0; i < header->e_phnum && !error; i++)
        if (segments[i].p_type == PT_LOAD)
            error = place_segment(base, file, &segments[i]);
    *library = (struct mapped_library){(uintptr_t)base, (const void *)(base + dynamic)};
    return error;
}

static void relocate(struct mapped_library library, Elf64_Sxword table_tag, Elf64_Sxword size_tag,
                     private_importer import)
{
    const Elf64_Rela *entries = exports_table(library, table_tag);
    const Elf64_Sym *symbols = exports_table(library, DT_SYMTAB);
    const char *names = exports_table(library, DT_STRTAB);
    size_t count = exports_number(library, size_tag) / sizeof *entries;
    char *base = (char *)library.bias;

    for (size_t i = 0; i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
        bool is_imported = symbol != symbols && symbol->st_shndx == SHN_UNDEF;
        char *target = is_imported ? import(names + symbol->st_name) : base + symbol->st_value;

        /* That is right for every kind but the thread-local ones, whose slots are never used. */
        *(char **)(void *)(base + entries[i].r_offset) = target + entries[i].r_addend;
    }
}

/* An even entry is a slot's address, and an odd one a map of the slots that follow. */
static void relocate_packed(struct mapped_library library)
{
    const uint64_t *entries = exports_table(library, TAG_PACKED);
    size_t count = exports_number(library, TAG_PACKED_SIZE) / sizeof *entries;
    uintptr_t *next = (void *)library.bias;

    for (size_t i = 0; i < count; i++) {
        bool is_map = entries[i] & 1;
        uint64_t slots = is_map ? entries[i] >> 1 : 1;

        next = is_map ? next : (void *)(library.bias + entries[i]);
        for (uintptr_t *slot = next; slots; slot++, slots >>= 1)
            if (slots & 1)
                *slot += library.bias;
        next += is_map ? sizeof *entries * CHAR_BIT - 1 : 1;
    }
}

long private_library_load(struct mapped_library *library, const char *soname,
                          private_importer import)
{
    struct library_file file;
    long error = library_file_open(&file, soname);

    if (error)
        return error;
    error = map_segments(library, &file);
    library_file_close(&file);
    if (error)
        return error;
    relocate(*library, DT_RELA, DT_RELASZ, import);
    relocate(*library, DT_JMPREL, DT_PLTRELSZ, import);
    relocate_packed(*library);
    return 0;
}
