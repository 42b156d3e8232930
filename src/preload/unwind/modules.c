#include "unwind/modules.h"

#include "hash.h"
#include "os/system_calls.h"
#include "publish.h"
#include "unwind/module_files.h"

#include <stdatomic.h>
#include <sys/auxv.h>

#include "os/signal_safe.h"

/* Never unloaded, so they need no checking. The program is first. */
SAMPLE_DATA static struct module permanent[4];
SAMPLE_DATA static size_t permanent_count;

/* So many at the head of the loader's list came with the program, and stay as long as it does. */
static size_t initial_count;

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

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Quicker than the identity, since it takes whole words, but good only while the module stays. */
static uint64_t take_fingerprint(const struct loaded_elf *image)
{
    typedef uint64_t name_word __attribute__((may_alias));
    typedef uint32_t note_word __attribute__((may_alias));
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uintptr_t name = (uintptr_t)image->link_map->l_name;
    const name_word *next = (const void *)(name - name % sizeof *next);
    uint64_t word = *next | ((UINT64_C(1) << name % sizeof word * 8) - 1);
    uint64_t hash = mix(0, word);

    while (!((word - ones) & ~word & ones << 7)) { /* it has no zero byte */
        word = *++next;
        hash = mix(hash, word);
    }
    for (size_t at = 0; at < image->build_id_size; at += sizeof(note_word))
        hash = mix(hash, *(const note_word *)(const void *)(image->build_id + at));
    return hash;
}

static bool learn(struct module *module, struct memory *memory)
{
    loaded_elf_find_build_id(&module->image, memory);
    module->index = frame_index_open(memory, &module->image);
    module->identity = identify(&module->image);
    module->fingerprint = take_fingerprint(&module->image);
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

/* dlopen adds to the end of the list, so all that comes before the loader itself was there first.
 */
static size_t count_initial(const struct link_map *map)
{
    for (size_t count = 1; map && getauxval(AT_BASE); map = map->l_next, count++)
        if (map->l_addr == getauxval(AT_BASE))
            return count;
    return 1;
}

static bool is_initial(const struct link_map *wanted)
{
    const struct link_map *map = permanent[0].image.link_map;

    for (size_t i = 1; i < initial_count && map != wanted; i++)
        map = map->l_next;
    return map == wanted;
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
        if (loaded_elf_find(&memory, inside[i], &module->image) && learn(module, &memory))
            permanent_count++;
    }
    initial_count = count_initial(permanent[0].image.link_map);
}

/* One that has gone is emptied. */
EVERY_SAMPLE static bool check(struct module_finder *finder, struct memory *memory,
                               struct module *module)
{
    const struct loaded_elf *image = &module->image;
    struct loaded_elf now;

    if (loaded_elf_find_again(memory, image->start, image->link_map, &now) &&
        image->link_map == now.link_map && image->start == now.start && image->size == now.size &&
        image->unwind_table == now.unwind_table && module->fingerprint == take_fingerprint(image)) {
        finder->checked |= module->mark;
        return true;
    }
    module->image.size = 0;
    finder->changes++;
    return false;
}

bool modules_are_still_loaded(struct module_finder *finder, struct memory *memory, unsigned marks)
{
    for (unsigned left; (left = marks & ~finder->checked);)
        if (!check(finder, memory, &finder->cached[__builtin_ctz(left)]))
            return false;
    return true;
}

SOME_SAMPLES static struct module *add_to_cache(struct module_finder *finder, struct memory *memory,
                                                uintptr_t address)
{
    struct module found = {0};
    unsigned slot = 0;

    if (!loaded_elf_find(memory, address, &found.image))
        return NULL;
    if (found.image.link_map == permanent[0].image.link_map) { /* another segment of the program */
        found.number = permanent[0].number;
        found.index = permanent[0].index;
    } else if (!learn(&found, memory)) {
        return NULL;
    }
    while (slot < finder->filled && finder->cached[slot].image.size)
        slot++;
    if (slot == CACHED_MODULES)
        slot = finder->changes++ % CACHED_MODULES;
    finder->filled += slot == finder->filled;
    found.mark = is_initial(found.image.link_map) ? 0 : (uint16_t)(1U << slot);
    finder->checked |= found.mark;
    finder->cached[slot] = found;
    return &finder->cached[slot];
}

struct module *modules_find(struct module_finder *finder, struct memory *memory, uintptr_t address)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < COUNT_OF(permanent); i++)
        if (modules_has_address(&permanent[i], address))
            return &permanent[i];
    for (struct module *module = finder->cached; module < finder->cached + finder->filled; module++)
        if (modules_has_address(module, address) &&
            (!(module->mark & ~finder->checked) || check(finder, memory, module)))
            return module;
    return add_to_cache(finder, memory, address);
}

SELDOM static uint32_t find_place(struct memory *memory, struct module *module,
                                  struct gmon_arena *arena)
{
    uint32_t place = known[module->number].place;
    uint32_t added = place ? 0 : module_files_add(&module->image, module->identity, memory, arena);

    if (added && atomic_compare_exchange_strong(&known[module->number].place, &place, added))
        place = added;
    else if (added) /* another thread was quicker */
        ((struct gmon_module *)gmon_arena_at(arena, added))->is_program = false;
    if (place)
        gmon_publish(&module->place, place);
    return place;
}

uint32_t modules_place(struct memory *memory, struct module *module, struct gmon_arena *arena)
{
    return gmon_observe(&module->place) ?: find_place(memory, module, arena);
}

SOME_SAMPLES struct gmon_frame modules_frame_at(struct module_finder *finder,
                                                struct gmon_arena *arena, uintptr_t address)
{
    struct memory memory = {0};

    modules_doubt(finder);
    struct module *module = modules_find(finder, &memory, address);
    return modules_frame_in(module, module ? modules_place(&memory, module, arena) : 0, address);
}

void modules_place_program(struct gmon_arena *arena)
{
    if (!gmon_observe(&permanent[0].place) && permanent_count)
        modules_place(&(struct memory){0}, &permanent[0], arena);
}

void modules_forget_places(void)
{
    for (size_t i = 0; i < MOST_MODULES && known[i].identity; i++)
        known[i].place = 0;
    for (size_t i = 0; i < permanent_count; i++)
        permanent[i].place = 0;
    module_files_forget();
}
