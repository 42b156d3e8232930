#include "symbols/binary.h"

#include "common/elf_identity.h"
#include "model/text.h"
#include "symbols/elf_tables.h"
#include "symbols/overlays.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static GHashTable *opened;
static char *debug_path;

static Dwfl *begin_session(const char *sysroot)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address,
                                             .debuginfo_path = &debug_path};

    if (sysroot && !debug_path) {
        g_autofree char *root = g_canonicalize_filename(sysroot, NULL);
        debug_path = g_strconcat(":.debug:", root, "/usr/lib/debug:/usr/lib/debug", NULL);
    }
    return dwfl_begin(&callbacks);
}

static struct binary *find_opened(const char *key)
{
    if (!opened)
        opened = g_hash_table_new(g_str_hash, g_str_equal);
    return g_hash_table_lookup(opened, key);
}

/* Takes the descriptor. */
static struct binary *open_descriptor(const char *key, const char *path, int descriptor,
                                      const char *sysroot)
{
    struct binary binary = {.session = begin_session(sysroot)};
    struct stat file = {0};
    GElf_Addr bias = 0;
    GElf_Ehdr header;

    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode))
        binary.module = dwfl_report_elf(binary.session, path, path, descriptor, 0, true);
    if (!binary.module)
        close(descriptor);
    dwfl_report_end(binary.session, NULL, NULL);
    binary.elf = binary.module ? dwfl_module_getelf(binary.module, &bias) : NULL;
    if (!binary.elf || !gelf_getehdr(binary.elf, &header)) {
        dwfl_end(binary.session);
        return NULL;
    }
    binary.facts = g_new(struct gmon_module, 1);
    elf_identify(binary.elf, &file, binary.facts);
    binary.path = g_strdup(path);
    binary.build_id = text_hex(binary.facts->build_id, binary.facts->build_id_size);
    binary.file_size = (guint64)file.st_size;
    binary.file_time = elf_file_time(&file);
    binary.address_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    binary.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    binary.machine = header.e_machine;
    binary.overlays = overlays_read(binary.elf);

    struct binary *kept = g_memdup2(&binary, sizeof binary);
    g_hash_table_insert(opened, g_strdup(key), kept);
    return kept;
}

struct binary *binary_open(const char *path, const char *sysroot, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    struct binary *binary = find_opened(path);

    if (binary)
        return binary;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) { /* opening a device can have effects */
        (void)FAIL(error, "%s: no such file", path);
        return NULL;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        (void)FAIL(error, "%s: %s", path, g_strerror(errno));
    else if (!(binary = open_descriptor(path, absolute, descriptor, sysroot)))
        (void)FAIL(error, "%s: not an ELF file", path);
    return binary;
}

struct binary *binary_open_held(const char *path, int descriptor, const char *sysroot)
{
    g_autofree char *key = g_strdup_printf("held as %d", descriptor);

    return find_opened(key)
               ?: open_descriptor(key, path, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), sysroot);
}

struct binary *binary_open_image(const struct module *module)
{
    const guint8 *image = (const guint8 *)module->record->path + module->record->path_size;
    gsize size = module->record->image_size;
    g_autofree char *key = g_compute_checksum_for_data(G_CHECKSUM_SHA256, image, size);
    struct binary *binary = find_opened(key);

    if (binary)
        return binary;
    int descriptor = memfd_create("image", MFD_CLOEXEC);
    if (descriptor >= 0 && write(descriptor, image, size) == (gssize)size)
        return open_descriptor(key, module->name, descriptor, NULL);
    close(descriptor);
    return NULL;
}

struct binary *binary_open_by_build_id(const struct module *module, const char *sysroot)
{
    struct binary *binary = find_opened(module->build_id);

    if (binary || !module->build_id[0])
        return binary;

    Dwfl *session = begin_session(sysroot);
    Dwfl_Module *wanted = dwfl_report_module(session, module->name, 0, 1);
    void *user_data = NULL;
    char *path = NULL;
    Elf *elf = NULL;
    dwfl_module_report_build_id(wanted, module->record->build_id, module->record->build_id_size, 0);
    int descriptor = dwfl_build_id_find_elf(wanted, &user_data, module->name, 0, &path, &elf);
    elf_end(elf);
    if (descriptor < 0) /* a debug file alone has the symbols and the lines */
        descriptor =
            dwfl_standard_find_debuginfo(wanted, &user_data, module->name, 0, NULL, NULL, 0, &path);
    if (descriptor >= 0)
        binary = open_descriptor(module->build_id, path ?: module->path, descriptor, sysroot);
    free(path);
    dwfl_end(session);
    return binary;
}

const struct range *binary_find_unwind_range(struct binary *binary, guint64 address)
{
    if (!binary->unwind_ranges)
        binary->unwind_ranges = elf_read_unwind_ranges(binary);
    return ranges_find(binary->unwind_ranges, address);
}

const struct range *binary_find_symbol(struct binary *binary, guint64 address)
{
    if (!binary->symbols) {
        binary->symbols = ranges_new();
        binary->foldable = g_hash_table_new(NULL, NULL);
        binary->folded = g_hash_table_new(NULL, NULL);
        elf_add_symbols(binary, binary->symbols);
        elf_add_stubs(binary, binary->symbols);
        ranges_sort(binary->symbols);
    }
    return ranges_find(binary->symbols, address);
}

struct gmon_module *binary_describe(const struct binary *binary)
{
    gsize path_size = strlen(binary->path) + 1;
    struct gmon_module *record = g_malloc0(sizeof *record + path_size);

    *record = *binary->facts;
    record->is_program = true;
    record->path_size = (guint32)path_size;
    memcpy(record->path, binary->path, path_size);
    return record;
}
