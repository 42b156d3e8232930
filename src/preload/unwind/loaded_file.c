#include "unwind/loaded_file.h"

#include "os/system_calls.h"
#include "os/text.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "os/signal_safe.h"

enum { LINK_SIZE = 64 };

static char root[PATH_MAX];
static char directory_before[PATH_MAX];

void loaded_file_before_chroot(void)
{
    if (SYS(getcwd, directory_before, sizeof directory_before) <= 0)
        directory_before[0] = '\0';
}

void loaded_file_accept_root(const char *directory)
{
    size_t length = strlen(root);

    text_join(root + length, sizeof root - length,
              directory[0] == '/' ? TEXTS(directory) : TEXTS(directory_before, "/", directory));
}

const char *loaded_file_root(void)
{
    return root;
}

struct file_view loaded_file_map(const struct loaded_elf *image, struct memory *memory,
                                 const char *path)
{
    long descriptor = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct file_view view = {0};

    if (descriptor < 0)
        return view;
    long bytes = sys_map_whole(descriptor, &view.size);
    SYS(close, descriptor);
    view.bytes = bytes > 0 ? (const uint8_t *)bytes : NULL;
    if (view.bytes && loaded_elf_is_from(image, memory, view.bytes, view.size))
        return view;
    loaded_file_unmap(view);
    memset(memory->pages, 0, sizeof memory->pages); /* some were of that mapping */
    return (struct file_view){NULL, view.size};
}

void loaded_file_unmap(struct file_view view)
{
    if (view.bytes)
        SYS(munmap, view.bytes, view.size);
}

const Elf64_Shdr *loaded_file_sections(struct file_view view, struct memory *memory, size_t *count)
{
    const Elf64_Ehdr *header = (const void *)view.bytes;

    if (!header || !holds(view.size, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)) ||
        header->e_shoff % _Alignof(Elf64_Shdr) || header->e_shstrndx >= header->e_shnum ||
        !memory_is_readable(memory, (uintptr_t)view.bytes + header->e_shoff,
                            header->e_shnum * sizeof(Elf64_Shdr)))
        return NULL;
    *count = header->e_shnum;
    return (const void *)(view.bytes + header->e_shoff);
}

static bool leads_to_image(const struct loaded_elf *image, const char *path)
{
    struct file_view view = loaded_file_map(image, &(struct memory){0}, path);

    loaded_file_unmap(view);
    return view.bytes;
}

/* The kernel has a link to the file of each mapping, whatever has become of its name. Gives the
 * link, and if `path` is not null what it says. */
static bool find_link(const struct loaded_elf *image, struct memory *memory, char link[LINK_SIZE],
                      char *path)
{
    const Elf64_Phdr *segments = NULL;
    size_t count = loaded_elf_segments(image, memory, &segments);
    uintptr_t page = getauxval(AT_PAGESZ);
    char unwanted[2];

    for (size_t i = 0; i <= count; i++) {
        if (i < count ? segments[i].p_type != PT_LOAD : !loaded_elf_is_program(image))
            continue;
        uintptr_t start = i < count ? image->bias + segments[i].p_vaddr : 0;
        text_join(link, LINK_SIZE,
                  i < count ? TEXTS("/proc/self/map_files/", HEX(start / page * page), "-",
                                    HEX((start + segments[i].p_filesz + page - 1) / page * page))
                            : TEXTS("/proc/self/exe"));
        long length = SYS(readlinkat, AT_FDCWD, link, path ?: unwanted, path ? PATH_MAX - 1 : 1);
        if (length > 0) {
            (path ?: unwanted)[length] = '\0';
            return true;
        }
    }
    return false;
}

static bool is_a_descriptor(const char *name)
{
    return text_starts_with(name, "/proc/") || text_starts_with(name, "/dev/fd/");
}

/* Following the link of a mapping takes a privilege. */
struct file_view loaded_file_map_gone(const struct loaded_elf *image, struct memory *memory)
{
    const char *name = loaded_elf_is_program(image) ? "/proc/self/exe" : image->link_map->l_name;
    struct file_view view =
        is_a_descriptor(name) ? loaded_file_map(image, memory, name) : (struct file_view){0};
    char link[LINK_SIZE];

    return view.bytes || !find_link(image, memory, link, NULL)
               ? view
               : loaded_file_map(image, memory, link);
}

/* A file may really have such a name. */
static bool drop_deletion_mark(const struct loaded_elf *image, char path[PATH_MAX])
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);

    if (length <= strlen(mark) || strcmp(path + length - strlen(mark), mark) != 0 ||
        leads_to_image(image, path))
        return false;
    path[length - strlen(mark)] = '\0';
    return true;
}

static bool has_moved(const char *from, const char *to)
{
    struct stat old = {0};
    struct stat new = {0};

    if (!strcmp(from, to) || SYS(newfstatat, AT_FDCWD, to, &new, 0) != 0)
        return false;
    SYS(newfstatat, AT_FDCWD, from, &old, 0);
    return old.st_dev != new.st_dev || old.st_ino != new.st_ino;
}

enum whereabouts loaded_file_find(const struct loaded_elf *image, struct memory *memory,
                                  char path[PATH_MAX])
{
    const char *name = image->link_map->l_name;
    char link[LINK_SIZE];

    if (!root[0] && find_link(image, memory, link, path)) {
        bool is_gone = drop_deletion_mark(image, path);
        /* People know a library by the loader's name for it, such as libz.so.1. */
        if (name[0] == '/' && !is_a_descriptor(name) && (is_gone || !has_moved(name, path)))
            text_join(path, PATH_MAX, TEXTS(name));
        return is_gone ? FILE_IS_GONE : FILE_IS_THERE;
    }
    if (loaded_elf_is_program(image))
        name = (const char *)getauxval(AT_EXECFN) ?: "";
    bool is_relative = name[0] != '/' && SYS(getcwd, path, PATH_MAX) > 0;
    text_join(path, PATH_MAX, is_relative ? TEXTS(path, "/", name) : TEXTS(name));
    struct file_view view = loaded_file_map(image, &(struct memory){0}, path);
    loaded_file_unmap(view);
    return view.bytes ? FILE_IS_THERE : view.size && !root[0] ? FILE_IS_GONE : FILE_IS_OUT_OF_SIGHT;
}
