/* The ways in which a guest's code comes and goes. The first argument picks one. */
#include "host.h"

#include <regex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static volatile unsigned sink;

/* Its instructions are in proportion to `units`. */
#define WORKER(name)                                                                               \
    __attribute__((noipa)) void name(long units)                                                   \
    {                                                                                              \
        for (long i = 0; i < units * 100000; i++)                                                  \
            sink = sink + 1;                                                                       \
    }

#ifdef WORK
WORKER(WORK)
#else
WORKER(before)
WORKER(after)
WORKER(in_child)
WORKER(in_thread)

static void *thread_body(void *number)
{
    prctl(PR_SET_NAME, number ? "large" : "small");
    in_thread(number ? 3 : 1);
    return NULL;
}

static void *brief_body(void *unused)
{
    in_thread(1);
    return unused;
}

static void *outlive_main(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    if (mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        after(2);
    exit(0);
}

/* Each signal comes a little later, so that some meet the exec. */
static void terminate_children(char *program)
{
    for (int i = 0; i < 20; i++) {
        int ready[2];
        char byte = 0;
        pid_t child = pipe2(ready, O_CLOEXEC) == 0 ? fork() : -1;
        if (child == 0 && write(ready[1], &byte, 1) == 1)
            execl(program, program, "sleep", NULL);
        if (child > 0 && read(ready[0], &byte, 1) == 1 && usleep(100 + 200 * i) == 0)
            kill(child, SIGTERM);
        show_end(child);
    }
}

static void run_short_of_everything(void)
{
    const struct rlimit none = {0, 0};

    if (setrlimit(RLIMIT_NOFILE, &none) == 0 && (geteuid() || setuid(65534) == 0))
        SHOW(regcomp(&(regex_t){0}, "a(b|c)*[d-f]+", REG_EXTENDED));
}

static void call_library(const char *path, const char *function, long units)
{
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(long))dlsym(library, function))(units);
    dlclose(library);
}

static void show_surroundings(char **arguments)
{
    for (; *arguments; arguments++)
        printf("[%s]\n", *arguments);
    for (char **entry = environ; *entry; entry++)
        printf("%s\n", *entry);
    SHOW(dup(0));
}

int main(int count, char **arguments)
{
    const char *way = count > 1 ? arguments[1] : "";

    if (!strcmp(way, "second image")) {
        after(2);
        show_surroundings(arguments);
        return 7;
    }
    if (!strcmp(way, "sleep"))
        return (int)sleep(5);
    before(1);
    if (!strcmp(way, "threads")) {
        run_threads(2, thread_body);
    } else if (!strcmp(way, "many threads")) {
        for (int i = 0; i < 100; i++)
            run_threads(3, brief_body);
    } else if (!strcmp(way, "libraries")) {
        for (int i = 0; i < 2; i++) {
            call_library("./libfirst.so", "first_work", 1);
            call_library("./libother.so", "other_work", 2);
        }
    } else if (!strcmp(way, "fork")) {
        IN_CHILD
        {
            in_child(3);
        }
    } else if (!strcmp(way, "exec")) {
        execl("/no/such/program", "none", NULL);
        int program = open(arguments[0], O_RDONLY | O_CLOEXEC);
        char *path = realpath(arguments[0], NULL);
        if (path && program >= 0 && chdir("/") == 0)
            execle(path, "new name", "second image", "a,b c", "", NULL, (char *[]){"A=1,2", NULL});
    } else if (!strcmp(way, "main ends")) {
        pthread_create(&(pthread_t){0}, NULL, outlive_main, (void *)pthread_self());
        pthread_exit(NULL);
    } else if (!strcmp(way, "terminate")) {
        terminate_children(arguments[0]);
    } else if (!strcmp(way, "short")) {
        run_short_of_everything();
    } else if (!strcmp(way, "deleted")) {
        void *library = dlopen("./libfirst.so", RTLD_NOW);
        if (unlink("libfirst.so") == 0 && dlopen("./libother.so", RTLD_NOW))
            ((void (*)(long))dlsym(library, "first_work"))(1);
    } else if (!strcmp(way, "resumed")) {
        if (system(arguments[2]) == 0 && fork() == 0)
            in_child(3);
        wait(NULL);
    } else if (!strcmp(way, "system")) {
        SHOW(system("exit 3"));
    } else if (!strcmp(way, "signal")) {
        raise((int)strtol(arguments[2], NULL, 10));
    }
    after(2);
    return 0;
}
#endif
