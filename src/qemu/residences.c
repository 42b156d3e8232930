#include "residences.h"

#include "fingerprints.h"
#include "guest.h"

enum { MOST_PROCESSORS = 256, MOST_PROCESSES = 250, FIRST_NUMBER = 3 };

static struct residence named_kernel = {IN_KERNEL, .number = 1, .name = "[kernel]"};
static struct residence other_kernel = {IN_KERNEL, .number = 1, .name = "[kernel]"};
static struct residence unknown = {IN_UNKNOWN_CODE, .number = 2, .name = "[unknown]"};

static struct processor {
    const struct residence *last;
    struct residence *process; /* null in the kernel */
    bool is_guessed;
} __attribute__((aligned(64))) processors[MOST_PROCESSORS];

/* For `stopped_in`, and for the list. */
static GMutex lock;
static struct residence *processes[MOST_PROCESSES + 1] = {&unknown};
static guint process_count = 1;

static guint hash_residence(gconstpointer key)
{
    const struct residence *residence = key;

    return g_direct_hash(residence->binary) ^ g_int64_hash(&residence->bias);
}

static gboolean residences_are_equal(gconstpointer first, gconstpointer second)
{
    const struct residence *a = first;
    const struct residence *b = second;

    return a->binary == b->binary && a->bias == b->bias;
}

static const struct residence *find_or_add(const struct binary *binary, guint64 bias)
{
    static GHashTable *known;
    const struct residence wanted = {binary->is_program ? IN_PROGRAM : IN_LIBRARY,
                                     binary,
                                     bias,
                                     unknown.number,
                                     unknown.name,
                                     NULL};

    known = known ?: g_hash_table_new(hash_residence, residences_are_equal);
    struct residence *residence = g_hash_table_lookup(known, &wanted);
    if (residence)
        return residence;
    g_hash_table_add(known, residence = g_memdup2(&wanted, sizeof wanted));
    g_mutex_lock(&lock);
    if (binary->is_program && process_count <= MOST_PROCESSES) {
        residence->number = FIRST_NUMBER + process_count - 1;
        residence->name = g_path_get_basename(binary->path);
        processes[process_count++] = residence;
    }
    g_mutex_unlock(&lock);
    return residence;
}

/* Where the processor has an upper half to its addresses, kernels keep to that. */
const struct residence *residence_find(const void *host_address, guint64 address)
{
    bool is_wide = guest.program->header.e_ident[EI_CLASS] == ELFCLASS64;
    guint64 bias = 0;

    named_kernel.binary = guest.kernel;
    if (guest.kernel && binary_has_code_at(guest.kernel, address))
        return &named_kernel;

    const struct binary *binary =
        host_address ? fingerprints_find(host_address, address, &bias) : NULL;
    if (binary)
        return find_or_add(binary, bias);
    return address >> (is_wide ? 63 : 31) ? &other_kernel : &unknown;
}

/* The kernel has returned into a library. Only if just one process stopped there is it known. */
static struct residence *resume(const struct residence *library)
{
    struct residence *found = NULL;
    guint count = 0;

    for (guint i = 0; i < process_count; i++)
        if (processes[i]->stopped_in == library && !count++)
            found = processes[i];
    if (count != 1)
        return &unknown;
    found->stopped_in = NULL;
    return found;
}

static void move(struct processor *processor, const struct residence *next)
{
    struct residence *process = processor->process;

    if (next->kind == IN_KERNEL) {
        if (process)
            process->stopped_in = processor->last->kind == IN_LIBRARY ? processor->last : NULL;
        processor->process = NULL;
    } else if (next->kind == IN_PROGRAM) {
        processor->process = (struct residence *)next;
        processor->process->stopped_in = NULL;
        processor->is_guessed = false;
    } else if (!process) {
        processor->process = next->kind == IN_LIBRARY ? resume(next) : &unknown;
        processor->is_guessed = true;
    } else if (next->kind == IN_UNKNOWN_CODE && processor->is_guessed) {
        processor->process = &unknown; /* which is likelier to be a program that was not named */
    }
}

void residence_enter(unsigned cpu, const struct residence *residence)
{
    struct processor *processor = &processors[cpu % MOST_PROCESSORS];

    if (processor->last == residence)
        return;
    g_mutex_lock(&lock);
    move(processor, residence);
    g_mutex_unlock(&lock);
    processor->last = residence;
}

const struct residence *residence_of_process(unsigned cpu)
{
    return processors[cpu % MOST_PROCESSORS].process ?: &named_kernel;
}
