#include "commands/preflight.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { SCRIPT_LINE_SIZE = 256, MOST_INTERPRETERS = 4 };

struct program {
    GElf_Ehdr header;
    bool is_dynamic;
    char interpreter[SCRIPT_LINE_SIZE];
};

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

static bool inspect(const char *path, struct program *program)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char line[SCRIPT_LINE_SIZE] = "";
    GElf_Phdr segment;

    *program = (struct program){0};
    if (descriptor < 0)
        return false;
    if (read(descriptor, line, sizeof line - 1) > 2 && g_str_has_prefix(line, "#!")) {
        const char *start = g_strchug(line + 2);
        memcpy(program->interpreter, start, strcspn(start, " \t\n"));
    }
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

static const char *find_privilege(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return NULL;
    if (file.st_mode & S_ISUID && file.st_uid != getuid())
        return "is setuid";
    if (file.st_mode & S_ISGID && file.st_gid != getgid())
        return "is setgid";
    return getuid() && getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities"
                                                                          : NULL;
}

char *preflight_find_obstacle(const char *command)
{
    g_autofree char *path = g_find_program_in_path(command);
    struct program program = {0};
    struct program ours;

    for (int i = 0;
         path && !inspect(path, &program) && program.interpreter[0] && i < MOST_INTERPRETERS; i++) {
        g_free(path);
        path = g_strdup(program.interpreter);
    }
    if (path && !program.interpreter[0] && find_privilege(path))
        return g_strdup_printf("%s %s, so the loader ignores LD_PRELOAD and it cannot be profiled; "
                               "profile a plain copy of it",
                               path, find_privilege(path));
    if (!program.header.e_machine)
        return NULL;
    if (inspect("/proc/self/exe", &ours) &&
        (program.header.e_machine != ours.header.e_machine ||
         program.header.e_ident[EI_CLASS] != ours.header.e_ident[EI_CLASS]))
        return g_strdup_printf(
            "%s is for another kind of machine, so it cannot be profiled with this build", path);
    return program.is_dynamic
               ? NULL
               : g_strdup_printf("%s is statically linked, so LD_PRELOAD does not reach it and it "
                                 "cannot be profiled; link it dynamically, or use perf",
                                 path);
}
