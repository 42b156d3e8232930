#include "common/elf_identity.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <string.h>

uint64_t elf_file_time(const struct stat *file)
{
    return (uint64_t)file->st_mtim.tv_sec * 1000000000 + (uint64_t)file->st_mtim.tv_nsec;
}

void elf_identify(Elf *elf, const struct stat *file, struct gmon_module *facts)
{
    const void *build_id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &build_id);
    GElf_Ehdr header = {0};

    gelf_getehdr(elf, &header);
    *facts = (struct gmon_module){.entry = header.e_entry};
    if (size > 0 && size <= GMON_BUILD_ID_SIZE) {
        facts->build_id_size = (uint32_t)size;
        memcpy(facts->build_id, build_id, (size_t)size);
    } else {
        facts->file_size = (uint64_t)file->st_size;
        facts->file_time = elf_file_time(file);
    }
}
