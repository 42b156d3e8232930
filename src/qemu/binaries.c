#include "binaries.h"

#include "common/elf_identity.h"
#include "conventions.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

GMutex binaries_lock;

static bool says_it_is_a_program(Elf *elf, const GElf_Phdr *dynamic)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1)
            return entry.d_un.d_val & DF_1_PIE;
    return false;
}

static struct binary *describe(Elf *elf, const char *path)
{
    struct binary binary = {0};
    GElf_Phdr segment;

    if (!gelf_getehdr(elf, &binary.header))
        return NULL;
    binary.path = g_strdup(path);
    binary.facts = g_new0(struct gmon_module, 1);
    binary.segments = g_array_new(false, false, sizeof segment);
    binary.is_program = binary.header.e_type == ET_EXEC;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            g_array_append_val(binary.segments, segment);
        binary.is_program |= segment.p_type == PT_DYNAMIC && says_it_is_a_program(elf, &segment);
    }
    return g_memdup2(&binary, sizeof binary);
}

static struct binary *read_binary(const char *path, const struct stat *file)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    struct binary *binary = describe(elf, path);
    if (binary)
        elf_identify(elf, file, binary->facts);
    elf_end(elf);
    close(descriptor);
    return binary;
}

/* QEMU moves the dynamic symbols, and leaves these as they were. */
static void hide_symbol_table(Elf *elf, const GElf_Ehdr *header, char *image, gsize size)
{
    GElf_Shdr section;

    for (gsize i = 0; gelf_getshdr(elf_getscn(elf, i), &section); i++) {
        gsize type_at = header->e_shoff + i * header->e_shentsize + offsetof(GElf_Shdr, sh_type);
        if (section.sh_type == SHT_SYMTAB && type_at <= size - sizeof section.sh_type)
            memset(image + type_at, SHT_NULL, sizeof section.sh_type);
    }
}

/* It is one segment with all its tables. QEMU has moved their addresses to where it put it, so that
 * place tells one copy from another, and the build id does not. */
const struct binary *binary_open_vdso(const void *bytes, gsize size)
{
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0 ||
        (!memmem(bytes, size, "linux-vdso", strlen("linux-vdso")) &&
         !memmem(bytes, size, "linux-gate", strlen("linux-gate"))))
        return NULL;
    void *image = g_memdup2(bytes, size);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(image, size);
    struct binary *binary = describe(elf, GMON_VDSO_PATH);

    if (binary)
        hide_symbol_table(elf, &binary->header, image, size);
    elf_end(elf);
    if (!binary || !binary->segments->len) {
        g_free(image);
        return NULL;
    }
    const GElf_Phdr *segment = &g_array_index(binary->segments, GElf_Phdr, 0);
    binary->image = image;
    binary->facts->image_size = (guint32)MIN(segment->p_filesz, size);
    binary->facts->file_size = binary->facts->image_size;
    binary->facts->file_time = segment->p_vaddr;
    return binary;
}

/* Under binaries_lock. Each is also kept by the name that its mappings take if it is deleted. */
static GHashTable *opened;

static const struct binary *find_or_read(const char *path, const struct stat *file)
{
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s",
                                           (guint64)file->st_ino, elf_file_time(file), path);
    struct binary *binary = g_hash_table_lookup(opened, key);

    if (!binary && (binary = read_binary(path, file))) {
        g_hash_table_insert(opened, g_steal_pointer(&key), binary);
        g_hash_table_insert(opened, g_strconcat(path, " (deleted)", NULL), binary);
    }
    return binary;
}

const struct binary *binary_open(const char *path)
{
    g_autofree char *real_path = realpath(path, NULL);
    struct stat file;
    bool exists = real_path && stat(real_path, &file) == 0 && S_ISREG(file.st_mode);

    g_mutex_lock(&binaries_lock);
    opened = opened ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct binary *binary =
        exists ? find_or_read(real_path, &file) : g_hash_table_lookup(opened, path);
    g_mutex_unlock(&binaries_lock);
    return binary;
}

bool binary_address_of(const struct binary *binary, guint64 offset, guint64 *address)
{
    for (guint i = 0; i < binary->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->segments, GElf_Phdr, i);
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = segment->p_vaddr + (offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

bool binary_holds(const struct binary *binary, guint64 address)
{
    for (guint i = 0; i < binary->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->segments, GElf_Phdr, i);
        if (address - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

bool binary_has_code_at(const struct binary *binary, guint64 address)
{
    for (guint i = 0; i < binary->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->segments, GElf_Phdr, i);
        if (segment->p_flags & PF_X && address - segment->p_vaddr < segment->p_filesz)
            return true;
    }
    return false;
}
