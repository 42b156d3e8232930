// A plugin for Debian's sh4-linux-gnu-gcc 12. It leaves out the pass that drops tests of pointers.
#include <gcc-plugin.h>
#include <tree-pass.h>

int plugin_is_GPL_compatible;

static void override_gate(void *gate, void *)
{
    if (current_pass->name && strstr(current_pass->name, "sh_treg_combine"))
        *static_cast<bool *>(gate) = false;
}

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *)
{
    register_callback(plugin->base_name, PLUGIN_OVERRIDE_GATE, override_gate, nullptr);
    return 0;
}
