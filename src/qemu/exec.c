#include "exec.h"

#include "bursts.h"
#include "common/script.h"
#include "guest.h"
#include "relaunch.h"
#include "store.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 256 };

struct exec_numbers {
    gint64 execve;
    gint64 execveat;
};

static bool is_64_bit(void)
{
    return guest.program->header.e_ident[EI_CLASS] == ELFCLASS64;
}

static struct exec_numbers find_numbers(void)
{
    switch (guest.program->header.e_machine) {
    case EM_X86_64:
        return (struct exec_numbers){59, 322};
    case EM_386:
        return (struct exec_numbers){11, 358};
    case EM_ARM:
        return (struct exec_numbers){11, 387};
    case EM_PPC:
    case EM_PPC64:
        return (struct exec_numbers){11, 362};
    case EM_S390:
        return (struct exec_numbers){11, 354};
    case EM_AARCH64:
    case EM_RISCV:
        return (struct exec_numbers){221, 281};
    case EM_MIPS:
        return is_64_bit()                                    ? (struct exec_numbers){5057, 5316}
               : guest.program->header.e_flags & EF_MIPS_ABI2 ? (struct exec_numbers){6057, 6320}
                                                              : (struct exec_numbers){4011, 4356};
    default:
        return (struct exec_numbers){G_MININT64, G_MININT64};
    }
}

bool exec_is_call(gint64 number)
{
    struct exec_numbers numbers = find_numbers();

    return number == numbers.execve || number == numbers.execveat;
}

/* `memory` is /proc/thread-self/mem, where a bad address is an error and not a fault. */
static gssize read_guest(int memory, guint64 address, void *bytes, gsize size)
{
    return pread(memory, bytes, size,
                 (off_t)((is_64_bit() ? address : (guint32)address) + guest.host_offset));
}

static char *read_text(int memory, guint64 address)
{
    GString *text = g_string_new("");
    char step[READ_STEP];

    for (gssize size; (size = read_guest(memory, address + text->len, step, sizeof step)) > 0;) {
        g_string_append_len(text, step, size);
        if (memchr(step, '\0', (gsize)size))
            return g_string_free(text, false);
    }
    return g_string_free(text, true);
}

static char **read_list(int memory, guint64 address)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    bool is_big_endian = guest.program->header.e_ident[EI_DATA] == ELFDATA2MSB;
    gsize size = is_64_bit() ? 8 : 4;

    for (; address; address += size) {
        guint64 word = 0;
        if (read_guest(memory, address, &word, size) != (gssize)size)
            return NULL;
        word = is_big_endian ? GUINT64_FROM_BE(word) >> (64 - 8 * size) : GUINT64_FROM_LE(word);
        if (!word)
            break;
        g_autofree char *text = read_text(memory, word);
        if (!text)
            return NULL;
        g_strv_builder_add(list, text);
    }
    return g_strv_builder_end(list);
}

static char *resolve(int directory, const char *path)
{
    g_autofree char *own = g_strdup_printf("/proc/%d/exe", getpid());

    if (g_str_equal(path, "/proc/self/exe") || g_str_equal(path, own))
        return g_strdup(guest.program->path);
    return path[0] == '/' || directory == AT_FDCWD
               ? g_strdup(path)
               : g_strdup_printf("/proc/thread-self/fd/%d%s%s", directory, path[0] ? "/" : "",
                                 path);
}

/* Puts a script's interpreter in its place, as the kernel would. */
static bool enter_script(char **path, char ***words)
{
    g_autoptr(GStrvBuilder) longer = g_strv_builder_new();
    struct script script;

    if (!script_read(*path, &script))
        return false;
    g_strv_builder_add(longer, script.interpreter);
    if (script.argument[0])
        g_strv_builder_add(longer, script.argument);
    g_strv_builder_add(longer, *path);
    g_strv_builder_addv(longer, (const char **)*words + (**words != NULL));
    g_strfreev(*words);
    g_free(*path);
    *words = g_strv_builder_end(longer);
    *path = g_strdup(script.interpreter);
    return true;
}

static bool is_executable(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

/* Only the kernel can give a program those rights. */
static bool is_set_id(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && file.st_mode & (S_ISUID | S_ISGID);
}

static bool is_for_guest(const GElf_Ehdr *header)
{
    const GElf_Ehdr *ours = &guest.program->header;

    return header->e_machine == ours->e_machine &&
           header->e_ident[EI_CLASS] == ours->e_ident[EI_CLASS] &&
           header->e_ident[EI_DATA] == ours->e_ident[EI_DATA] &&
           (header->e_type == ET_EXEC || header->e_type == ET_DYN);
}

void exec_follow(gint64 number, const guint64 arguments[4])
{
    bool has_directory = number == find_numbers().execveat;
    int memory = open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    g_autofree char *given = read_text(memory, arguments[has_directory]);
    g_auto(GStrv) words = read_list(memory, arguments[has_directory + 1]);
    g_auto(GStrv) environment = read_list(memory, arguments[has_directory + 2]);

    if (memory >= 0)
        close(memory);
    if (!given || !words || !environment)
        return;
    g_autofree char *path = resolve(has_directory ? (int)arguments[0] : AT_FDCWD, given);
    for (int i = 0; i < MOST_INTERPRETERS && is_executable(path) && enter_script(&path, &words);)
        i++;
    if (!is_executable(path))
        return;

    bursts_conclude();
    store_finish();
    const struct binary *program = binary_open(path);
    if (program && is_for_guest(&program->header) && !is_set_id(path))
        relaunch(program->path, words, environment);
}
