/* Stands in for the QEMU 11 that no package has: it loads the plugin, runs one block of its own
 * 1,000 times, and then tells of its end or of an exec. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef BEFORE_11_1
#define RELEASE "11.0.2"
#define ID uint64_t,
#define WITH_ID 99,
enum { OLDEST = 2, CURRENT = 6 };
#else
#define RELEASE "11.1.0"
#define ID
#define WITH_ID
enum { OLDEST = 7, CURRENT = 7 };
#endif

struct info {
    const char *target;
    int oldest, current;
    bool is_system;
};

static void (*on_translation)(ID void *block, void *data);
static void (*on_execution)(unsigned cpu, void *data);
static void (*on_call)(ID unsigned cpu, int64_t number, const void *, const void *, const void *);
static void (*on_end)(ID void *data);
static void *block_data;

__attribute__((noinline)) void guest_work(void)
{
    __asm__ volatile("nop; nop; nop");
}

/* NOLINTBEGIN(misc-unused-parameters) */
/* clang-format off */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void *call) { on_translation = call; }
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, void *call) { on_call = call; }
void qemu_plugin_register_vcpu_syscall_ret_cb(void) {}
void qemu_plugin_register_atexit_cb(uint64_t id, void *call) { on_end = call; }
size_t qemu_plugin_tb_n_insns(const void *block) { return block == guest_work ? 3 : 0; }
const void *qemu_plugin_tb_get_insn(const char *block, size_t index) { return block + index; }
uint64_t qemu_plugin_insn_vaddr(const void *instruction) { return (uintptr_t)instruction; }
void *qemu_plugin_insn_haddr(void *instruction) { return instruction; }
size_t qemu_plugin_insn_size(void) { return 1; }
char *qemu_plugin_path_to_binary(void) { return realpath("/proc/self/exe", NULL); }
int qemu_plugin_num_vcpus(void) { return 1; }
void qemu_plugin_set_pc(void) {}
/* clang-format on */

void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void *call, int flags, void *data)
{
    on_execution = call;
    block_data = data;
}
/* NOLINTEND(misc-unused-parameters) */

int main(int count, char **arguments)
{
    void *plugin = dlopen(arguments[1], RTLD_NOW);
    int wanted = *(int *)dlsym(plugin, "qemu_plugin_version");
    int (*install)(uint64_t, struct info *, int, char **) = dlsym(plugin, "qemu_plugin_install");

    if (wanted < OLDEST || wanted > CURRENT)
        return puts("qemu-x86_64 version " RELEASE " refuses the plugin") >= 0;
    if (install(99, &(struct info){"x86_64", OLDEST, CURRENT}, 1, (char *[]){"period=1"}))
        return 2;
    on_translation(WITH_ID guest_work, NULL);
    for (int i = 0; i < 1000; i++)
        on_execution(0, block_data);
    if (count > 2)
        on_call(WITH_ID 0, SYS_execve, arguments[2], arguments + 2, __environ);
    else
        on_end(WITH_ID NULL);
}
