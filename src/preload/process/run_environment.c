/* Finds, in the environment, the run that this process belongs to. */
#include "conventions.h"
#include "hash.h"
#include "os/settings.h"
#include "os/system_calls.h"
#include "os/text.h"
#include "process/run.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The kernel leaves argc and then argv where the stack begins. That is quicker than /proc. */
char *const *run_arguments(void)
{
    static char *const none[] = {NULL};
    char *const *arguments = (char *const *)__libc_stack_end + 1;

    return arguments[0] && arguments[0] == program_invocation_name ? arguments + 1 : none;
}

static void read_command(void)
{
    TEXT_JOIN(run.command, program_invocation_name);
    for (char *const *argument = run_arguments();
         *argument && TEXT_JOIN(run.command, run.command, " ", *argument); argument++)
        continue;
}

static void read_host(void)
{
    struct utsname machine = {0};

    SYS(uname, &machine);
    TEXT_JOIN(run.host, machine.nodename);
}

static uint32_t find_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (settings_variable(names[i]))
            return (uint32_t)strtoul(settings_variable(names[i]), NULL, 10) + 1;
    return 0;
}

/* Ranks whose launcher is not profiled have only the launcher's variables in common. */
static uint64_t find_job_id(void)
{
    static const char *const names[] = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports",
                                        "PMI_KVSNAME", "SLURM_STEP_ID"};
    const char *slurm_job = settings_variable("SLURM_JOB_ID") ?: "";
    uint64_t id = 0;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = settings_variable(names[i]);
        if (value)
            id = gmon_hash(gmon_hash(id + 1, slurm_job, strlen(slurm_job)), value, strlen(value));
    }
    return id;
}

static bool inherit(const char *value)
{
    char *end = NULL;

    run.id = strtoull(value, &end, 16);
    if (*end != ':')
        return false;
    run.first_pid = (uint32_t)strtoul(end + 1, &end, 10);
    run.is_first = run.first_pid == run.pid;
    return *end == ':' && TEXT_JOIN(run.start_directory, end + 1);
}

void run_join(void)
{
    run_identify_image();
    read_host();
    read_command();
    run.rank = find_rank();
    run.was_inherited = inherit(settings_variable(GMON_RUN_VARIABLE) ?: "");
    if (run.was_inherited)
        return;

    uint64_t job = run.rank ? find_job_id() : 0;
    run.id = job ?: run.start_time ^ (uint64_t)run.image_id << 32;
    run.is_first = !job || run.rank == 1;
    run.first_pid = run.is_first ? run.pid : 0;
    if (SYS(getcwd, run.start_directory, sizeof run.start_directory) < 0)
        TEXT_JOIN(run.start_directory, ".");
}

/* Some programs look for the auxiliary vector after the environment, where the kernel leaves it. */
static size_t auxiliary_size(char **end)
{
    const long *argument_count = __libc_stack_end;
    const uintptr_t *vector = (const uintptr_t *)(end + 1);
    size_t words = 0;

    if (environ != (char **)__libc_stack_end + *argument_count + 2)
        return 0;
    while (vector[words])
        words += 2;
    return words * sizeof *vector;
}

/* Not with setenv: shells replace it with one that does not work before main. Nor in last place:
 * programs that set their title clear memory up to the end of the last variable. */
void run_advertise(void)
{
    static char *usual[4096]; /* where LeakSanitizer finds what putenv stores */
    size_t count = 0;

    if (run.was_inherited)
        return;
    while (environ[count])
        count++;
    char **end = environ + count;
    size_t extra = auxiliary_size(end);
    size_t size = (count + 4) * sizeof *environ + extra;
    char **entries = size <= sizeof usual ? usual : sys_allocate(size);
    if (!entries)
        return;
    run_write_variable();
    count = 0;
    for (char **old = environ; *old; old++)
        if (strncmp(*old, run_variable, sizeof GMON_RUN_VARIABLE) != 0)
            entries[count++] = *old;
    size_t place = count ? count - 1 : 0;
    entries[count] = entries[place];
    entries[place] = run_variable;
    memcpy(entries + count + 2, end + 1, extra);
    environ = entries;
}
