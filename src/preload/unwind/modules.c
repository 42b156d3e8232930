#include "unwind/modules.h"

#include "hash.h"
#include "os/system_calls.h"
#include "unwind/module_files.h"

#include <stdatomic.h>
#include <sys/auxv.h>

#include "os/signal_safe.h"

/* Never unloaded, so they need no checking. The program is first. */
static struct module permanent[4];
static size_t permanent_count;

/* Filled from the front, so that few pages are touched. */
static struct {
    _Atomic uint64_t identity;
    atomic_uint place;
} known[MOST_MODULES];

static uint64_t identify(const struct loaded_elf *image)
{
    const char *name = image->link_map->l_name;
    uint64_t layout = image->size * 31 + (image->unwind_table - image->start);

    return gmon_hash(gmon_hash(layout, name, strlen(name)), image->build_id, image->build_id_size) |
           1;
}

static bool learn(struct module *module, struct memory *memory)
{
    loaded_elf_find_build_id(&module->image, memory);
    module->identity = identify(&module->image);
    for (module->number = 0; module->number < MOST_MODULES; module->number++) {
        uint64_t found = known[module->number].identity;
        if (!found)
            atomic_compare_exchange_strong(&known[module->number].identity, &found,
                                           module->identity);
        if (!found || found == module->identity)
            return true;
    }
    return false;
}

void modules_start(void)
{
    const uintptr_t inside[COUNT_OF(permanent)] = {getauxval(AT_ENTRY), (uintptr_t)getauxval,
                                                   getauxval(AT_SYSINFO_EHDR),
                                                   (uintptr_t)modules_start};
    struct memory memory = {0};

    for (size_t i = 0; i < COUNT_OF(inside); i++) {
        struct module *module = &permanent[permanent_count];
        module->is_profiler = inside[i] == (uintptr_t)modules_start;
        module->is_libc = inside[i] == (uintptr_t)getauxval;
        permanent_count += loaded_elf_find(inside[i], &module->image) && learn(module, &memory);
    }
}

static bool is_still_loaded(const struct module *module, const struct loaded_elf *now)
{
    return module->image.link_map == now->link_map && module->image.start == now->start &&
           module->image.size == now->size && module->image.unwind_table == now->unwind_table &&
           module->identity == identify(&module->image);
}

const struct module *modules_find(struct module_finder *finder, struct memory *memory,
                                  uintptr_t address)
{
    struct module found = {0};

    for (size_t i = 0; i < permanent_count; i++)
        if (address - permanent[i].image.start < permanent[i].image.size)
            return &permanent[i];
    if (!loaded_elf_find(address, &found.image))
        return NULL;
    if (found.image.link_map == permanent[0].image.link_map) {
        found.number = permanent[0].number; /* another segment of the program */
    } else {
        for (size_t i = 0; i < CACHED_MODULES; i++)
            if (is_still_loaded(&finder->cached[i], &found.image))
                return &finder->cached[i];
        if (!learn(&found, memory))
            return NULL;
    }
    struct module *slot = &finder->cached[finder->next_to_replace++ % CACHED_MODULES];
    *slot = found;
    return slot;
}

uint32_t modules_place(struct memory *memory, const struct module *module, struct gmon_arena *arena)
{
    uint32_t place = known[module->number].place;

    if (place)
        return place;
    uint32_t added = module_files_add(&module->image, module->identity, memory, arena);
    if (atomic_compare_exchange_strong(&known[module->number].place, &place, added))
        return added;
    if (added) /* another thread was quicker */
        ((struct gmon_module *)gmon_arena_at(arena, added))->is_program = false;
    return place;
}

struct gmon_frame modules_frame_at(struct module_finder *finder, struct gmon_arena *arena,
                                   uintptr_t address)
{
    struct memory memory = {0};
    const struct module *module = modules_find(finder, &memory, address);

    return modules_frame_in(module, module ? modules_place(&memory, module, arena) : 0, address);
}

void modules_place_program(struct gmon_arena *arena)
{
    if (permanent_count && !known[permanent[0].number].place)
        modules_place(&(struct memory){0}, &permanent[0], arena);
}

void modules_forget_places(void)
{
    for (size_t i = 0; i < MOST_MODULES && known[i].identity; i++)
        known[i].place = 0;
    module_files_forget();
}
