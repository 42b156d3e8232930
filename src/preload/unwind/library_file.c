#include "unwind/library_file.h"

#include "os/system_calls.h"
#include "os/text.h"
#include "unwind/loaded_elf.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>

static long open_path(struct library_file *file, const char *path)
{
    size_t size = 0;
    long descriptor = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return descriptor;
    long bytes = sys_map_whole(descriptor, &size);
    if (bytes < 0) {
        SYS(close, descriptor);
        return bytes;
    }
    *file = (struct library_file){descriptor, (const char *)bytes, size};
    return 0;
}

void library_file_close(const struct library_file *file)
{
    SYS(munmap, file->bytes, file->size);
    SYS(close, file->descriptor);
}

/* LD_LIBRARY_PATH, our own run path, and the system's folders. */
static long open_on_search_path(struct library_file *file, const char *soname)
{
    struct loaded_elf self;
    Dl_serinfo sizes;
    char path[PATH_MAX];
    long error = -ENOENT;

    if (!loaded_elf_find(&(struct memory){0}, (uintptr_t)open_path, &self) ||
        dlinfo((void *)self.link_map, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return error;
    Dl_serinfo *list = __builtin_alloca(sizes.dls_size + sizeof sizes);
    *list = sizes;
    dlinfo((void *)self.link_map, RTLD_DI_SERINFO, list);
    const Dl_serpath *folders = list->dls_serpath;
    for (unsigned i = 0;
         i < list->dls_cnt && (error == -ENOENT || error == -EACCES || error == -ENOTDIR); i++)
        if (TEXT_JOIN(path, folders[i].dls_name, "/", soname))
            error = open_path(file, path);
    return error;
}

/* The folders of ld.so.conf. The cache ends with whole paths, and the soname names the machine. */
static long open_from_cache(struct library_file *file, const char *soname)
{
    struct library_file cache;
    char ending[NAME_MAX];

    if (open_path(&cache, "/etc/ld.so.cache") != 0)
        return -ENOENT;
    TEXT_JOIN(ending, "/", soname);
    const char *found = memmem(cache.bytes, cache.size, ending, strlen(ending) + 1);
    const char *before = found ? memrchr(cache.bytes, 0, (size_t)(found - cache.bytes)) : NULL;
    long error = before ? open_path(file, before + 1) : -ENOENT;
    library_file_close(&cache);
    return error;
}

long library_file_open(struct library_file *file, const char *soname)
{
    long error = open_on_search_path(file, soname);

    return error && open_from_cache(file, soname) != 0 ? error : 0;
}
