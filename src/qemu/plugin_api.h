/* The part of QEMU's plugin interface that we use, from 7.2 to 11.1. Debian ships no header.
 *
 * Callers: plugin.c, version.c and blocks.c.
 * Context: qemu_plugin_install and QEMU's callbacks.
 * Holding: nothing. */
#ifndef GMONQEMU_PLUGIN_API_H
#define GMONQEMU_PLUGIN_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct qemu_info {
    const char *target_name;
    int oldest_version;
    int current_version;
    bool is_system;
};

struct qemu_block;
struct qemu_instruction;

enum { QEMU_USES_NO_REGISTERS = 0 };

/* From this version on, a callback has no first argument for the plugin. It has a last one for
 * data instead, which the calls that register it take too. Older ones ignore that. */
enum { QEMU_VERSION_WITHOUT_IDS = 7 };

typedef void qemu_callback(void);
typedef void qemu_on_execution(unsigned cpu, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_callback *callback, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, qemu_callback *callback, void *data);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, qemu_callback *callback, void *data);
void qemu_plugin_register_atexit_cb(uint64_t plugin, qemu_callback *callback, void *data);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_on_execution *callback,
                                          int flags, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);

/* In user mode, once the guest runs. To free. */
char *qemu_plugin_path_to_binary(void);

/* These came with versions 2 and 6. */
__attribute__((weak)) int qemu_plugin_num_vcpus(void);
__attribute__((weak)) void qemu_plugin_set_pc(uint64_t address);

/* What QEMU looks for. */
__attribute__((visibility("default"))) extern int qemu_plugin_version;
__attribute__((visibility("default"))) int
qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int count, char **arguments);

#endif
