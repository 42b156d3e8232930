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

static const struct gmon_files *chosen; /* of the kernel's two */

/* KallistiOS mounts the folder only if dcload is there, so the opening is also the test for it. */
static bool open_on_host(const char *path, bool append)
{
    char full_path[PATH_SIZE];
    size_t size = gmon_text_size(path);

    if (path[0] == '/')
        return chosen->open(path, append);
    if (size > sizeof full_path - FOLDER_LENGTH)
        return false;
    gmon_copy(full_path, HOST_FOLDER, FOLDER_LENGTH);
    gmon_copy(full_path + FOLDER_LENGTH, path, size);
    return chosen->open(full_path, append);
}

static struct gmon_files files;

static void choose_files(const struct gmon_files *kernels)
{
    chosen = kernels;
    gmon_copy(&files, kernels, sizeof files);
    files.open = open_on_host;
}

int gmon_dreamcast_flush(const char *path)
{
    struct gmon_settings *settings = &gmon_profiler.settings;
    void (*console)(const char *) = settings->console;

    if (settings->files != &files || !gmon_dreamcast_kernel.interrupt_files)
        return -GMON_EIO;
    choose_files(gmon_dreamcast_kernel.interrupt_files);
    settings->console = NULL;
    int error = gmon_flush_now(path);
    settings->console = console;
    choose_files(gmon_dreamcast_kernel.files);
    return error;
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    const struct gmon_dreamcast_kernel *kernel = &gmon_dreamcast_kernel;

    if (!settings->timer_hz)
        settings->timer_hz = kernel->timer_hz ? kernel->timer_hz : TMU_HZ;
    if (!settings->console)
        settings->console = kernel->console;
    if (!settings->files && kernel->files) {
        choose_files(kernel->files);
        settings->files = &files;
    }
    if (!settings->stack_end)
        settings->stack_end = kernel->stack_end;
    if (!settings->thread_id) {
        settings->thread_id = kernel->thread_id;
        if (!settings->thread_name)
            settings->thread_name = kernel->thread_name;
    }
}
