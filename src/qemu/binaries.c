#include "binaries.h"

#include "common/elf_identity.h"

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

static struct binary *read_binary(const char *path, const struct stat *file)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct binary *binary = g_new0(struct binary, 1);
    GElf_Phdr segment;

    if (descriptor < 0) {
        g_free(binary);
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (gelf_getehdr(elf, &binary->header)) {
        binary->path = g_strdup(path);
        binary->facts = g_new(struct gmon_module, 1);
        elf_identify(elf, file, binary->facts);
        binary->segments = g_array_new(false, false, sizeof segment);
        binary->is_program = binary->header.e_type == ET_EXEC;
        for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
            if (segment.p_type == PT_LOAD)
                g_array_append_val(binary->segments, segment);
            binary->is_program |=
                segment.p_type == PT_DYNAMIC && says_it_is_a_program(elf, &segment);
        }
    } else {
        g_clear_pointer(&binary, g_free);
    }
    elf_end(elf);
    close(descriptor);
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
