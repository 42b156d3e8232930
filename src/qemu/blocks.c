#include "blocks.h"

#include "code_map.h"
#include "guest.h"
#include "settings.h"

#include <string.h>

static guint hash_block(gconstpointer key)
{
    const struct block *block = key;

    return g_int64_hash(&block->start) ^ g_direct_hash(block->binary) ^ block->count << 24;
}

static gboolean blocks_are_equal(gconstpointer first, gconstpointer second)
{
    const struct block *a = first;
    const struct block *b = second;

    return a->binary == b->binary && a->residence == b->residence && a->start == b->start &&
           a->count == b->count && !memcmp(a->sizes, b->sizes, a->count);
}

static void find_ends(struct block *block)
{
    guint machine = guest.program->header.e_machine;
    bool has_delay_slot = machine == EM_MIPS || machine == EM_SPARC || machine == EM_SPARCV9;

    block->end = block->start;
    for (guint i = 0; i < block->count; i++) {
        block->last = block->end;
        block->end += block->sizes[i];
    }
    /* A slot that begins a page is a block of its own. */
    block->branch = block->last - (has_delay_slot ? block->sizes[MAX(block->count, 2) - 2] : 0);
    /* QEMU 7.2 lists an instruction that it has left out for crossing a page. A string instruction
     * with a repeat prefix starts again in the same way, for each repetition. */
    block->may_stop_short = machine == EM_X86_64 || machine == EM_386;
}

const struct block *block_describe(const struct qemu_block *translated)
{
    static GHashTable *known;
    const struct qemu_instruction *first = qemu_plugin_tb_get_insn(translated, 0);
    gsize count = qemu_plugin_tb_n_insns(translated);
    struct block *block = g_malloc0(sizeof *block + count);

    block->count = (guint)count;
    block->start = qemu_plugin_insn_vaddr(first);
    if (settings.guests) {
        block->residence = residence_find(qemu_plugin_insn_haddr(first), block->start);
        block->binary = block->residence->binary;
        block->start -= block->residence->bias;
    } else {
        block->binary = code_map_find(qemu_plugin_insn_haddr(first), &block->start);
    }
    for (gsize i = 0; i < count; i++)
        block->sizes[i] = (guint8)qemu_plugin_insn_size(qemu_plugin_tb_get_insn(translated, i));
    find_ends(block);

    known = known ?: g_hash_table_new(hash_block, blocks_are_equal);
    const struct block *twin = g_hash_table_lookup(known, block);
    if (twin) {
        g_free(block);
        return twin;
    }
    g_hash_table_add(known, block);
    return block;
}
