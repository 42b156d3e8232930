/* Keeps what the module knows of the board and of Embox. */
#include "system.h"

const struct gmon_embox *gmon_system;

int gmon_embox_attach(const struct gmon_embox *system)
{
    gmon_system = system;
    return gmon_setup(&system->settings);
}

void gmon_port_defaults(struct gmon_settings *settings)
{
    const struct gmon_settings *module = &gmon_system->settings;

    if (!settings->buffer) {
        settings->buffer = module->buffer;
        settings->buffer_size = module->buffer_size;
    }
    if (!settings->thread_id) {
        settings->thread_id = module->thread_id;
        settings->thread_name = module->thread_name;
    }
    settings->stack_end = settings->stack_end ? settings->stack_end : module->stack_end;
    settings->rate = settings->rate ? settings->rate : module->rate;
    settings->timer_hz = settings->timer_hz ? settings->timer_hz : module->timer_hz;
    settings->files = settings->files ? settings->files : module->files;
    settings->console = settings->console ? settings->console : module->console;
}
