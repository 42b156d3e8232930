#include "symbols/overlays.h"

#include "cells.h"
#include "symbols/elf_tables.h"

#define FOR_EACH_OVERLAY(name, array)                                                              \
    for (const struct overlay *name = (const void *)(array)->data;                                 \
         name && name < &g_array_index(array, struct overlay, (array)->len); name++)

enum { MOST_SECTIONS = 4096 };

static guint64 find_load_address(Elf *elf, const GElf_Shdr *section)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && section->sh_offset - segment.p_offset < segment.p_filesz)
            return segment.p_paddr + (section->sh_offset - segment.p_offset);
    return section->sh_addr;
}

GArray *overlays_read(Elf *elf)
{
    g_autoptr(GArray) code = g_array_new(false, false, sizeof(struct overlay));
    GArray *overlays = g_array_new(false, false, sizeof(struct overlay));
    GElf_Ehdr file;
    GElf_Shdr header;

    if (gelf_getclass(elf) != ELFCLASS32 || !gelf_getehdr(elf, &file) || file.e_type != ET_EXEC)
        return overlays;
    for (Elf_Scn *section = NULL;
         code->len < MOST_SECTIONS && (section = elf_nextscn(elf, section));) {
        bool is_code = gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR;
        const Elf_Data *data = is_code ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf && data->d_size)
            g_array_append_val(code,
                               ((struct overlay){header.sh_addr, find_load_address(elf, &header),
                                                 data->d_size, elf_ndxscn(section), data->d_buf}));
    }
    FOR_EACH_OVERLAY (one, code) {
        bool is_overlaid = false;
        for (guint i = 0; i < code->len; i++) {
            const struct overlay *other = &g_array_index(code, struct overlay, i);
            is_overlaid |= other != one && one->address < other->address + other->size &&
                           other->address < one->address + one->size;
        }
        if (is_overlaid)
            g_array_append_val(overlays, *one);
    }
    return overlays;
}

const struct overlay *overlays_of_section(const struct binary *binary, gsize section)
{
    FOR_EACH_OVERLAY (overlay, binary->overlays)
        if (overlay->section == section)
            return overlay;
    return NULL;
}

const struct overlay *overlays_loaded_from(const struct binary *binary, guint64 address)
{
    FOR_EACH_OVERLAY (overlay, binary->overlays)
        if (overlay->load_address != overlay->address &&
            address - overlay->load_address < overlay->size)
            return overlay;
    return NULL;
}

bool overlays_hold(const struct binary *binary, guint64 address)
{
    FOR_EACH_OVERLAY (overlay, binary->overlays)
        if (address - overlay->address < overlay->size)
            return true;
    return overlays_loaded_from(binary, address);
}

static bool may_hold(const struct binary *binary, const struct overlay *overlay, guint32 pc)
{
    static const struct gmon_code_hash hashes[] = GMON_CODE_HASHES;
    gint64 own = ((gint64)(gmon_without_hashes(pc) & ~3U) - (gint64)overlay->address) / 4;
    gint64 count = (gint64)overlay->size / 4;
    guint32 words[2 * GMON_HASHED_WORDS] = {0};

    for (gint64 i = MAX(own - GMON_HASHED_WORDS, 0); i < MIN(own + GMON_HASHED_WORDS, count); i++)
        words[i - own + GMON_HASHED_WORDS] = elf_word_at(binary, overlay->bytes + 4 * i);
    for (const struct gmon_code_hash *hash = hashes; hash < hashes + G_N_ELEMENTS(hashes); hash++)
        if (own + hash->first >= 0 && own + hash->end <= count &&
            gmon_hash_code(words + GMON_HASHED_WORDS, hash) !=
                (pc >> hash->shift & ((1U << hash->bits) - 1)))
            return false;
    return gmon_without_hashes(pc) - overlay->address < overlay->size;
}

guint32 overlays_find_sample(const struct binary *binary, guint32 pc)
{
    guint32 plain = gmon_without_hashes(pc);
    guint32 found = plain;
    guint count = 0;

    FOR_EACH_OVERLAY (overlay, binary->overlays)
        if (may_hold(binary, overlay, pc))
            found = count++ ? plain : (guint32)(plain - overlay->address + overlay->load_address);
    return found;
}

guint32 overlays_find_return(const struct binary *binary, guint32 link, guint32 callee,
                             bool (*follows_call)(const struct binary *binary, guint32 link))
{
    guint32 found = link;
    guint count = 0;

    FOR_EACH_OVERLAY (overlay, binary->overlays) {
        guint32 loaded = (guint32)(link - overlay->address + overlay->load_address);
        if (link - overlay->address > overlay->size || !follows_call(binary, loaded))
            continue;
        if (overlay == overlays_loaded_from(binary, callee))
            return loaded;
        found = count++ ? link : loaded;
    }
    return found;
}
