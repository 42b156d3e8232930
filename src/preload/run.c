#include "run.h"

#include "conventions.h"
#include "settings.h"
#include "sys.h"
#include "text.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

struct run run;

static void identify_image(void)
{
    long pid = SYS(getpid, 0);

    run.pid = pid < 0 ? 0 : (uint32_t)pid;
    run.start_time = sys_clock(CLOCK_REALTIME);
    uint64_t hash = text_hash((uintptr_t)&run ^ run.pid, &run.start_time, sizeof run.start_time);
    run.image_id = (uint32_t)(hash ^ hash >> 32);
}

/* The kernel leaves argc and then argv where the stack begins. That is quicker than /proc. */
static void read_command(void)
{
    char *const *arguments = (char *const *)__libc_stack_end + 1;

    TEXT_JOIN(run.command, program_invocation_name);
    if (arguments[0] && arguments[0] == program_invocation_name)
        while (*++arguments && TEXT_JOIN(run.command, run.command, " ", *arguments))
            continue;
}

static void read_host(void)
{
    struct utsname machine = {0};

    SYS(uname, &machine);
    TEXT_JOIN(run.host, machine.nodename);
    for (char *c = run.host; *c; c++) /* it becomes part of file names */
        if (*c == '/' || *c <= ' ')
            *c = '_';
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
            id = text_hash(text_hash(id + 1, slurm_job, strlen(slurm_job)), value, strlen(value));
    }
    return id;
}

static bool inherit(const char *value)
{
    char *end = NULL;

    run.id = strtoull(value, &end, 16);
    if (*end != ':')
        return false;
    run.is_first = strtoul(end + 1, &end, 10) == run.pid;
    return *end == ':' && TEXT_JOIN(run.start_directory, end + 1);
}

void run_join(void)
{
    identify_image();
    read_host();
    read_command();
    run.rank = find_rank();
    run.was_inherited = inherit(settings_variable(GMON_RUN_VARIABLE) ?: "");
    if (run.was_inherited)
        return;

    uint64_t job = run.rank ? find_job_id() : 0;
    run.id = job ?: run.start_time ^ (uint64_t)run.image_id << 32;
    run.is_first = !job || run.rank == 1;
    if (SYS(getcwd, run.start_directory, sizeof run.start_directory) < 0)
        TEXT_JOIN(run.start_directory, ".");
}

/* Not with setenv: shells replace it with one that does not work before main. */
void run_advertise(void)
{
    static char entry[PATH_MAX + 64];
    size_t count = 0;

    if (run.was_inherited)
        return;
    while (environ[count])
        count++;
    char **entries = sys_allocate((count + 2) * sizeof *entries);
    if (!entries)
        return;
    TEXT_JOIN(entry, GMON_RUN_VARIABLE, "=", HEX(run.id), ":", DECIMAL(run.is_first ? run.pid : 0),
              ":", run.start_directory);
    count = 0;
    for (char **old = environ; *old; old++)
        if (strncmp(*old, entry, sizeof GMON_RUN_VARIABLE) != 0)
            entries[count++] = *old;
    entries[count] = entry;
    environ = entries;
}

void run_enter_child(void)
{
    identify_image();
    run.is_first = false;
}

void run_leave(void)
{
    run.pid = 0;
}

bool run_is_this_process(void)
{
    long pid = run.pid ? SYS(getpid, 0) : 0;

    return pid <= 0 || pid == run.pid;
}
