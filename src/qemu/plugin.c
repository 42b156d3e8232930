/* Joins the profiler to QEMU. */
#include "blocks.h"
#include "bursts.h"
#include "code_map.h"
#include "exec.h"
#include "guest.h"
#include "settings.h"
#include "store.h"

#include <errno.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

/* A machine's processors translate side by side. */
static GMutex translation_lock;

/* The first process has a recording even if it ends before its first burst. */
static void begin(const struct qemu_block *block)
{
    if (!guest.is_system) {
        const struct qemu_instruction *first = qemu_plugin_tb_get_insn(block, 0);
        g_autofree char *path = qemu_plugin_path_to_binary();
        guest.host_offset = (guintptr)qemu_plugin_insn_haddr(first) - qemu_plugin_insn_vaddr(first);
        guest_find_program(path);
    }
    if (guest.program && settings.first_pid == (guint32)getpid())
        store_open();
}

static void on_translation(struct qemu_block *block)
{
    static bool has_begun;

    if (!qemu_plugin_tb_n_insns(block))
        return;
    g_mutex_lock(&translation_lock);
    if (!has_begun)
        begin(block);
    has_begun = true;
    if (guest.program)
        qemu_plugin_register_vcpu_tb_exec_cb(
            block, settings.guests ? bursts_on_guest_block : bursts_on_block,
            QEMU_USES_NO_REGISTERS, (void *)block_describe(block));
    g_mutex_unlock(&translation_lock);
}

static void on_call(unsigned cpu, int64_t number, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth)
{
    (void)cpu;
    bursts_settle();
    if (guest.program && exec_is_call(number))
        exec_follow(number, (const guint64[]){first, second, third, fourth});
}

/* Each call that maps something returns a page's address, whatever its number on this machine. */
static void on_return(unsigned cpu, int64_t number, int64_t result)
{
    (void)cpu;
    if (result && result % SMALLEST_PAGE == 0)
        code_map_expire();
    if (guest.program && exec_is_call(number))
        store_resume();
}

static void on_end(void)
{
    bursts_conclude();
    store_finish();
}

static void on_translation_with_id(uint64_t plugin, struct qemu_block *block)
{
    (void)plugin;
    on_translation(block);
}

static void on_call_with_id(uint64_t plugin, unsigned cpu, int64_t number, uint64_t first,
                            uint64_t second, uint64_t third, uint64_t fourth)
{
    (void)plugin;
    on_call(cpu, number, first, second, third, fourth);
}

static void on_return_with_id(uint64_t plugin, unsigned cpu, int64_t number, int64_t result)
{
    (void)plugin;
    on_return(cpu, number, result);
}

/* Each takes only the first of the arguments that it is given. */
#define CALLBACK(info, name)                                                                       \
    ((info)->current_version < QEMU_VERSION_WITHOUT_IDS ? (qemu_callback *)name##_with_id          \
                                                        : (qemu_callback *)(name))

/* QEMU sees to it that no thread is translating. */
static void before_fork(void)
{
    g_mutex_lock(&binaries_lock);
    pthread_mutex_lock(&store_lock);
}

static void in_parent(void)
{
    pthread_mutex_unlock(&store_lock);
    g_mutex_unlock(&binaries_lock);
}

static void in_child(void)
{
    g_mutex_unlock(&binaries_lock);
    store_forget();
    bursts_forget();
}

int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int count, char **arguments)
{
    static bool is_installed;

    if (is_installed) /* by both QEMU_PLUGIN and -plugin */
        return 0;
    is_installed = true;
    if (!settings_read(count, arguments))
        return -EINVAL;
    if (info->is_system)
        guest_find_firmware();
    else if (settings.firmware || settings.guests)
        complain("an ELF file is named only for a qemu-system command");
    if (info->is_system ? !guest.program : settings.firmware || settings.guests)
        return -EINVAL;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, CALLBACK(info, on_translation), NULL);
    qemu_plugin_register_atexit_cb(plugin, on_end, NULL);
    if (!info->is_system) {
        qemu_plugin_register_vcpu_syscall_cb(plugin, CALLBACK(info, on_call), NULL);
        qemu_plugin_register_vcpu_syscall_ret_cb(plugin, CALLBACK(info, on_return), NULL);
        pthread_atfork(before_fork, in_parent, in_child);
    }
    return 0;
}
