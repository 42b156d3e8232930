/* The part of QEMU's plugin interface that is the same from 7.2 to 10. Debian ships no header.
 *
 * Callers: plugin.c and blocks.c.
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

typedef void qemu_on_translation(uint64_t plugin, struct qemu_block *block);
typedef void qemu_on_execution(unsigned cpu, void *data);
typedef void qemu_on_call(uint64_t plugin, unsigned cpu, int64_t number, uint64_t first,
                          uint64_t second, uint64_t third, uint64_t fourth, uint64_t fifth,
                          uint64_t sixth, uint64_t seventh, uint64_t eighth);
typedef void qemu_on_return(uint64_t plugin, unsigned cpu, int64_t number, int64_t result);
typedef void qemu_on_exit(uint64_t plugin, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_on_translation *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_on_execution *callback,
                                          int flags, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, qemu_on_call *callback);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, qemu_on_return *callback);
void qemu_plugin_register_atexit_cb(uint64_t plugin, qemu_on_exit *callback, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);

/* In user mode, once the guest runs. To free. */
char *qemu_plugin_path_to_binary(void);

/* It came with version 2, which is the oldest that such a QEMU takes. */
__attribute__((weak)) int qemu_plugin_num_vcpus(void);

/* What QEMU looks for. */
__attribute__((visibility("default"))) extern int qemu_plugin_version;
__attribute__((visibility("default"))) int
qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int count, char **arguments);

#endif
