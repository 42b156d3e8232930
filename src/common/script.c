#include "common/script.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

bool script_read(const char *path, struct script *script)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char line[SCRIPT_LINE_SIZE] = "";

    *script = (struct script){0};
    if (descriptor < 0)
        return false;
    bool is_script = read(descriptor, line, sizeof line - 1) > 0 && g_str_has_prefix(line, "#!");
    close(descriptor);
    if (!is_script)
        return false;
    line[strcspn(line, "\n")] = '\0';
    char *rest = line + 2 + strspn(line + 2, " \t");
    g_strlcpy(script->interpreter, strsep(&rest, " \t"), sizeof script->interpreter);
    g_strlcpy(script->argument, rest ? g_strstrip(rest) : "", sizeof script->argument);
    return script->interpreter[0];
}
