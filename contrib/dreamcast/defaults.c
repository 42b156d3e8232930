/* Takes from the kernel the settings that the user has left out. */
#include "profiler.h"

#include "gmon_dreamcast.h"

#define HOST_FOLDER "/pc/"

enum {
    /* A sixteenth of the processor's clock, which is a little short of its nominal 200 MHz. */
    TMU_HZ = 199499520 / 16,
    FOLDER_LENGTH = sizeof HOST_FOLDER - 1,
    PATH_SIZE = 256,
};

/* KallistiOS mounts the folder only if dcload is there, so the opening is also the test for it. */
static bool open_on_host(const char *path, bool append)
{
    char full_path[PATH_SIZE];
    size_t size = gmon_text_size(path);

    if (path[0] == '/')
        return gmon_dreamcast_kernel.files->open(path, append);
    if (size > sizeof full_path - FOLDER_LENGTH)
        return false;
    gmon_copy(full_path, HOST_FOLDER, FOLDER_LENGTH);
    gmon_copy(full_path + FOLDER_LENGTH, path, size);
    return gmon_dreamcast_kernel.files->open(full_path, append);
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    static struct gmon_files files;
    const struct gmon_dreamcast_kernel *kernel = &gmon_dreamcast_kernel;

    if (!settings->timer_hz)
        settings->timer_hz = kernel->timer_hz ? kernel->timer_hz : TMU_HZ;
    if (!settings->console)
        settings->console = kernel->console;
    if (!settings->files && kernel->files) {
        gmon_copy(&files, kernel->files, sizeof files);
        files.open = open_on_host;
        settings->files = &files;
    }
    if (!settings->thread_id) {
        settings->thread_id = kernel->thread_id;
        if (!settings->thread_name)
            settings->thread_name = kernel->thread_name;
    }
}
