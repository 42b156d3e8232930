#include "process/thread_memory.h"

#include "os/system_calls.h"

#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "os/signal_safe.h"

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

enum {
    SMALL_STACK_SIZE = 16 << 10, /* for a few of the kernel's frames */
    ROOMY_STACKS_PART = 256,     /* of the limit on address space */
    SMALL_STACKS_PART = 10,
    LONE_THREADS = 8, /* the first have a slab each, and always a roomy stack */
    THREADS_PER_SLAB = 16,
    CACHE_LINE = 64,
};

/* From low to high: a guard page, then for each thread a stack and a state. This comes between the
 * first two of those, on a page that is used anyway. */
struct slab {
    _Alignas(CACHE_LINE) size_t stack_size;
    size_t state_size;
};

static _Atomic(struct slab *) slabs[LONE_THREADS + MOST_THREADS / THREADS_PER_SLAB];

static size_t stride_of(const struct slab *slab)
{
    return slab->stack_size + sizeof *slab + slab->state_size;
}

static size_t choose_stack_size(uint64_t threads)
{
    if (threads <= LONE_THREADS)
        return ROOMY_STACK_SIZE;
    uint64_t space = sys_limit(RLIMIT_AS);
    uint64_t data = sys_limit(RLIMIT_DATA);
    uint64_t each = lesser(space, data) / threads;
    size_t least = (getauxval(AT_MINSIGSTKSZ) / SMALLEST_PAGE + 2) * SMALLEST_PAGE;
    size_t small = greater(least, SMALL_STACK_SIZE);

    return each / ROOMY_STACKS_PART >= ROOMY_STACK_SIZE ? ROOMY_STACK_SIZE
           : each / SMALL_STACKS_PART >= small          ? small
                                                        : 0;
}

bool thread_memory_is_scarce(unsigned threads)
{
    return choose_stack_size(threads) < ROOMY_STACK_SIZE;
}

static void create_slab(_Atomic(struct slab *) *place, const struct slab *plan, size_t threads)
{
    size_t guard = plan->stack_size ? getauxval(AT_PAGESZ) : 0;
    size_t size = guard + threads * stride_of(plan);
    char *block = sys_allocate(size);
    struct slab *none = NULL;

    if (!block)
        return;
    if (threads > 1)
        SYS(madvise, block, size, MADV_NOHUGEPAGE);
    if (guard)
        SYS(mprotect, block, guard, PROT_NONE);
    struct slab *slab = (void *)(block + guard + plan->stack_size);
    *slab = *plan;
    if (!atomic_compare_exchange_strong(place, &none, slab))
        SYS(munmap, block, size);
}

struct thread_memory thread_memory_take(unsigned slot, size_t state_size)
{
    bool is_alone = slot < LONE_THREADS;
    unsigned threads = is_alone ? 1 : THREADS_PER_SLAB;
    unsigned position = is_alone ? 0 : (slot - LONE_THREADS) % threads;
    _Atomic(struct slab *) *place =
        &slabs[is_alone ? slot : LONE_THREADS + (slot - LONE_THREADS) / threads];

    if (!*place) {
        const struct slab plan = {choose_stack_size(slot - position + threads),
                                  (state_size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE};
        create_slab(place, &plan, threads);
    }
    struct slab *slab = *place;
    if (!slab)
        return (struct thread_memory){0};
    char *top = (char *)slab + position * stride_of(slab);
    return (struct thread_memory){{.ss_sp = top - slab->stack_size, .ss_size = slab->stack_size},
                                  top + sizeof *slab,
                                  slab->state_size};
}
