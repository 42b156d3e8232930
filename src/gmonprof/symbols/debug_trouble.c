#include "symbols/debug_trouble.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

enum { COMPRESSED_WITH_ZSTD = 2 };

G_GNUC_PRINTF(1, 2) static const char *lasting(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

/* libdw has by now inflated the sections that it can. */
static bool has_zstd(Elf *elf)
{
    GElf_Chdr compression;

    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getchdr(section, &compression) && compression.ch_type == COMPRESSED_WITH_ZSTD &&
            elf_compress(section, 0, 0) < 0)
            return true;
    return false;
}

/* libdw closes a debug file in which it found nothing to read. */
static bool debug_file_has_zstd(const struct binary *binary)
{
    const char *path = NULL;

    dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &path);
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool has = has_zstd(elf);
    elf_end(elf);
    close(descriptor);
    return has;
}

const char *debug_trouble_of_file(const struct binary *binary, Dwarf *dwarf)
{
    const char *shared_file = NULL;
    const void *build_id = NULL;

    if (dwarf ? has_zstd(dwarf_getelf(dwarf))
              : has_zstd(binary->elf) || debug_file_has_zstd(binary))
        return lasting("its debug information is compressed with zstd, which this elfutils (%s) "
                       "cannot read, so lines and inlined functions are missing. Use 0.189 or "
                       "later, or run objcopy --compress-debug-sections=zlib on it",
                       dwfl_version(NULL));
    if (dwarf && dwelf_dwarf_gnu_debugaltlink(dwarf, &shared_file, &build_id) > 0 &&
        !dwarf_getalt(dwarf))
        return lasting("a part of its debug information is in %s, which is missing, so inlined "
                       "functions may have no names",
                       shared_file);
    return NULL;
}

const char *debug_trouble_of_skeleton(const struct binary *binary, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &attribute))
                           ?: dwarf_formstring(dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
    g_autofree char *package = g_strconcat(binary->path, ".dwp", NULL);

    if (g_file_test(package, G_FILE_TEST_EXISTS))
        return lasting("inlined functions are missing, since %s is of another build or this "
                       "elfutils (%s) cannot read it. Use 0.191 or later, or keep the .dwo files",
                       package, dwfl_version(NULL));
    if (name && g_str_has_suffix(name, ".o"))
        return lasting("inlined functions are missing, since this elfutils (%s) cannot read the "
                       "split DWARF in %s. Build with -gsplit-dwarf, without =single",
                       dwfl_version(NULL), name);
    return lasting("inlined functions are missing, since its split DWARF in %s is gone, is of "
                   "another build or cannot be read",
                   name ?: "a .dwo file");
}
