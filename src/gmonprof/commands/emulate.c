#include "commands/emulate.h"

#include "commands/cli.h"
#include "commands/launch.h"
#include "commands/libraries.h"
#include "commands/program.h"
#include "conventions.h"
#include "model/profile.h"

#include <string.h>

struct machine {
    guint16 code;
    guint8 class;
    guint8 order;
    guint32 flag; /* that the header must have */
    const char *emulator;
    const char *triplet; /* Debian's cross libraries are in a folder of this name */
};

static const struct machine machines[] = {
    {EM_X86_64, ELFCLASS64, ELFDATA2LSB, 0, "x86_64", "x86_64-linux-gnu"},
    {EM_386, ELFCLASS32, ELFDATA2LSB, 0, "i386", "i686-linux-gnu"},
    {EM_AARCH64, ELFCLASS64, ELFDATA2LSB, 0, "aarch64", "aarch64-linux-gnu"},
    {EM_ARM, ELFCLASS32, ELFDATA2LSB, EF_ARM_ABI_FLOAT_HARD, "arm", "arm-linux-gnueabihf"},
    {EM_ARM, ELFCLASS32, ELFDATA2LSB, 0, "arm", "arm-linux-gnueabi"},
    {EM_MIPS, ELFCLASS32, ELFDATA2LSB, EF_MIPS_ABI2, "mipsn32el", "mips64el-linux-gnuabin32"},
    {EM_MIPS, ELFCLASS32, ELFDATA2MSB, EF_MIPS_ABI2, "mipsn32", "mips64-linux-gnuabin32"},
    {EM_MIPS, ELFCLASS32, ELFDATA2LSB, 0, "mipsel", "mipsel-linux-gnu"},
    {EM_MIPS, ELFCLASS32, ELFDATA2MSB, 0, "mips", "mips-linux-gnu"},
    {EM_MIPS, ELFCLASS64, ELFDATA2LSB, 0, "mips64el", "mips64el-linux-gnuabi64"},
    {EM_MIPS, ELFCLASS64, ELFDATA2MSB, 0, "mips64", "mips64-linux-gnuabi64"},
    {EM_PPC, ELFCLASS32, ELFDATA2MSB, 0, "ppc", "powerpc-linux-gnu"},
    {EM_PPC64, ELFCLASS64, ELFDATA2MSB, 0, "ppc64", "powerpc64-linux-gnu"},
    {EM_PPC64, ELFCLASS64, ELFDATA2LSB, 0, "ppc64le", "powerpc64le-linux-gnu"},
    {EM_RISCV, ELFCLASS64, ELFDATA2LSB, 0, "riscv64", "riscv64-linux-gnu"},
    {EM_S390, ELFCLASS64, ELFDATA2MSB, 0, "s390x", "s390x-linux-gnu"},
};

static const struct machine *find_machine(const GElf_Ehdr *header)
{
    for (const struct machine *machine = machines; machine < machines + G_N_ELEMENTS(machines);
         machine++)
        if (machine->code == header->e_machine && machine->class == header->e_ident[EI_CLASS] &&
            machine->order == header->e_ident[EI_DATA] && !(machine->flag & ~header->e_flags))
            return machine;
    return NULL;
}

/* In QEMU's options a comma is doubled. */
static void append_setting(GString *settings, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);

    g_string_replace(escaped, ",", ",,", 0);
    if (value)
        g_string_append_printf(settings, "%s%s=%s", settings->len ? "," : "", name, escaped->str);
}

static char *describe_plugin(const struct emulate_options *options, GError **error)
{
    if (!cli_parse_count("--period", options->period, GMON_LONGEST_PERIOD, NULL, error) ||
        !cli_parse_count("--burst", options->burst, GMON_LONGEST_PERIOD, NULL, error))
        return NULL;
    g_autofree char *plugin = libraries_find(PACKAGE_NAME, "libgmonqemu.so", error);
    if (!plugin)
        return NULL;

    GString *settings = g_string_new("");
    append_setting(settings, "file", plugin);
    append_setting(settings, "period", options->period);
    append_setting(settings, "burst", options->burst);
    append_setting(settings, "elf", options->firmware);
    for (char **guest = options->guests; guest && *guest; guest++)
        append_setting(settings, "guest", *guest);
    return g_string_free(settings, false);
}

static bool check_emulator(const char *path, GError **error)
{
    struct program emulator;

    return !program_inspect(path, &emulator) || emulator.is_dynamic ||
           FAIL(error,
                "%s is statically linked, as Debian 13's is, and so cannot load a plugin; name a "
                "QEMU that can, as in gmonprof record --qemu -- /opt/bin/qemu-x86_64 PROGRAM",
                path);
}

static bool add_emulator(GStrvBuilder *line, const char *path, const struct program *program,
                         GError **error)
{
    const struct machine *machine = find_machine(&program->header);

    if (!machine)
        return FAIL(error,
                    "%s is for a machine whose emulator is not known; name that too, as in "
                    "gmonprof record --qemu -- qemu-sh4 PROGRAM",
                    path);
    g_autofree char *name = g_strconcat("qemu-", machine->emulator, NULL);
    g_autofree char *emulator = g_find_program_in_path(name);
    g_autofree char *root = g_build_filename("/usr", machine->triplet, NULL);
    g_autofree char *libraries = g_build_filename(root, "lib", NULL);
    if (!emulator)
        return FAIL(error, "%s is missing. On Debian or Ubuntu: apt-get install qemu-user", name);
    if (!check_emulator(emulator, error))
        return false;
    g_strv_builder_add(line, emulator);
    if (!program_is_native(program) && !g_getenv("QEMU_LD_PREFIX") &&
        g_file_test(libraries, G_FILE_TEST_IS_DIR))
        g_strv_builder_add_many(line, "-L", root, NULL);
    return true;
}

char **emulate_command(char **command, const struct emulate_options *options, GError **error)
{
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_autofree char *plugin = describe_plugin(options, error);
    g_autofree char *name = g_path_get_basename(command[0]);
    g_autofree char *path = g_find_program_in_path(command[0]);
    struct program program;

    if (!plugin)
        return NULL;
    if (!path) /* it fails as it would without an emulator */
        return g_strdupv(command);
    if (g_str_has_prefix(name, "qemu-")) {
        if (!check_emulator(path, error))
            return NULL;
        g_strv_builder_add_many(line, command[0], "-plugin", plugin, NULL);
    } else {
        /* QEMU takes no script, but the plugin follows an exec of one. */
        bool is_script = !program_inspect(path, &program);
        bool is_plain_path = strchr(command[0], '/') && command[0][0] != '-';
        const char *starter = is_script ? "/bin/sh" : is_plain_path ? command[0] : path;
        if (is_script)
            program_inspect(starter, &program);
        if (!add_emulator(line, starter, &program, error))
            return NULL;
        g_strv_builder_add_many(line, "-plugin", plugin, "-0", is_script ? starter : command[0],
                                starter, NULL);
        if (is_script)
            g_strv_builder_add_many(line, "-c", "exec \"$0\" \"$@\"", path, NULL);
    }
    g_strv_builder_addv(line, (const char **)command + 1);
    return g_strv_builder_end(line);
}
