/* Says which version of the interface the plugin wants. QEMU reads that before it tells its own. */
#include "plugin_api.h"

#include <glib.h>
#include <string.h>

int qemu_plugin_version = 1;

/* 11.1 takes only version 7, and 11.0 at most 6, but they export the same functions. Each has the
 * line that --version prints, such as "qemu-arm version 11.0.2" or "QEMU emulator version 11.0.2".
 */
static bool is_before_11_1(void)
{
    static const char line[] = " version 11.0.";
    g_autoptr(GMappedFile) file = g_mapped_file_new("/proc/self/exe", false, NULL);

    return file && memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), line,
                          strlen(line));
}

__attribute__((constructor)) static void choose_version(void)
{
    if (qemu_plugin_set_pc && !is_before_11_1())
        qemu_plugin_version = QEMU_VERSION_WITHOUT_IDS;
    else if (qemu_plugin_num_vcpus)
        qemu_plugin_version = 2;
}
