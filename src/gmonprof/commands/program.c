#include "commands/program.h"

#include <fcntl.h>
#include <unistd.h>

/* The loader has no interpreter either, but it does have a soname. */
static bool has_soname(Elf *elf, const GElf_Phdr *segment)
{
    Elf_Data *entries =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;

    for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_SONAME)
            return true;
    return false;
}

bool program_inspect(const char *path, struct program *program)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    GElf_Phdr segment;

    *program = (struct program){0};
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool is_elf = gelf_getehdr(elf, &program->header);
    for (int i = 0; is_elf && gelf_getphdr(elf, i, &segment); i++)
        program->is_dynamic |= segment.p_type == PT_INTERP ||
                               (segment.p_type == PT_DYNAMIC && has_soname(elf, &segment));
    elf_end(elf);
    close(descriptor);
    return is_elf;
}

bool program_is_native(const struct program *program)
{
    struct program ours;

    return !program_inspect("/proc/self/exe", &ours) ||
           (program->header.e_machine == ours.header.e_machine &&
            program->header.e_ident[EI_CLASS] == ours.header.e_ident[EI_CLASS]);
}
