#include "unwind/private_library.h"

#include "os/system_calls.h"
#include "unwind/library_file.h"

#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* DT_RELRSZ and DT_RELR, which older headers lack. */
enum { TAG_PACKED_SIZE = 35, TAG_PACKED = 36, PLAIN_TAGS };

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

/* Returns the address of the dynamic section, or -errno. */
static long map_segments(struct private_library *library, const struct library_file *file)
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
    library->base = sys_allocate(size);
    if (!library->base)
        return -ENOMEM;
    for (size_t i = 0; i < header->e_phnum && !error; i++)
        if (segments[i].p_type == PT_LOAD)
            error = place_segment(library->base, file, &segments[i]);
    return error ?: (long)(library->base + dynamic);
}

static void relocate(const struct private_library *library, size_t offset, size_t size,
                     private_importer import)
{
    const Elf64_Rela *entries = (const void *)(library->base + offset);

    for (size_t i = 0; i < size / sizeof *entries; i++) {
        const Elf64_Sym *symbol = &library->symbols[ELF64_R_SYM(entries[i].r_info)];
        bool is_imported = symbol != library->symbols && symbol->st_shndx == SHN_UNDEF;
        char *target = is_imported ? import(library->names + symbol->st_name)
                                   : library->base + symbol->st_value;

        /* That is right for every kind but the thread-local ones, whose slots are never used. */
        *(char **)(void *)(library->base + entries[i].r_offset) = target + entries[i].r_addend;
    }
}

/* An even entry is a slot's address, and an odd one a map of the slots that follow. */
static void relocate_packed(char *base, size_t offset, size_t size)
{
    const uint64_t *entries = (const void *)(base + offset);
    uintptr_t *next = (void *)base;

    for (size_t i = 0; i < size / sizeof *entries; i++) {
        bool is_map = entries[i] & 1;
        uint64_t slots = is_map ? entries[i] >> 1 : 1;

        next = is_map ? next : (void *)(base + entries[i]);
        for (uintptr_t *slot = next; slots; slot++, slots >>= 1)
            if (slots & 1)
                *slot += (uintptr_t)base;
        next += is_map ? sizeof *entries * CHAR_BIT - 1 : 1;
    }
}

long private_library_load(struct private_library *library, const char *soname,
                          private_importer import)
{
    struct library_file file;
    size_t values[PLAIN_TAGS] = {0};
    long error = library_file_open(&file, soname);

    if (error)
        return error;
    long dynamic = map_segments(library, &file);
    library_file_close(&file);
    if (dynamic < 0)
        return dynamic;
    library->hash_table = NULL;
    for (const Elf64_Dyn *entry = (const void *)dynamic; entry->d_tag != DT_NULL; entry++) {
        if ((uint64_t)entry->d_tag < PLAIN_TAGS)
            values[entry->d_tag] = entry->d_un.d_val;
        if (entry->d_tag == DT_GNU_HASH)
            library->hash_table = (const void *)(library->base + entry->d_un.d_ptr);
    }
    if (!library->hash_table)
        return -ENOEXEC;
    library->symbols = (const void *)(library->base + values[DT_SYMTAB]);
    library->names = library->base + values[DT_STRTAB];
    relocate(library, values[DT_RELA], values[DT_RELASZ], import);
    relocate(library, values[DT_JMPREL], values[DT_PLTRELSZ], import);
    relocate_packed(library->base, values[TAG_PACKED], values[TAG_PACKED_SIZE]);
    return 0;
}

/* The hash table serves only as a list. An odd word of its chains ends a bucket. */
void *private_library_find(const struct private_library *library, const char *name)
{
    enum { BUCKET_COUNT, FIRST_SYMBOL, FILTER_SIZE, FILTER = 4 };
    const uint32_t *table = library->hash_table;
    const uint32_t *buckets = table + FILTER + (size_t)table[FILTER_SIZE] * 2;
    const uint32_t *chains = buckets + table[BUCKET_COUNT];

    for (uint32_t bucket = 0; bucket < table[BUCKET_COUNT]; bucket++)
        for (uint32_t i = buckets[bucket]; i; i = chains[i - table[FIRST_SYMBOL]] & 1 ? 0 : i + 1)
            if (!strcmp(name, library->names + library->symbols[i].st_name))
                return library->base + library->symbols[i].st_value;
    return NULL;
}
