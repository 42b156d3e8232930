#include "symbols/binary_names.h"

#include "symbols/debug_info.h"
#include "symbols/elf_tables.h"
#include "symbols/folding.h"
#include "symbols/linked.h"
#include "symbols/overlays.h"

#include <string.h>

static struct name *name_code(struct binary *binary, guint64 address)
{
    g_autoptr(GArray) frames = g_array_new(false, true, sizeof(struct named_frame));
    const struct range *symbol = binary_find_symbol(binary, address);
    const char *folded = symbol ? folding_find(binary, symbol) : NULL;

    if (!overlays_hold(binary, address)) /* the lines of all of them are at one address */
        debug_info_find(binary, address, frames);
    /* What is inlined in one folded function need not be in the one that ran. */
    g_array_set_size(frames, CLAMP(frames->len, 1, folded ? 1 : MOST_NAMED_FRAMES));

    struct name *name = name_new(address, frames->len);
    memcpy(name->frames, frames->data, frames->len * sizeof *name->frames);
    name->linked = linked_find(binary, address);
    name->frames[0].is_folded = folded;
    if (symbol)
        name->frames[0].symbol = folded ?: symbol->value;
    const struct range *unwound =
        name->frames[0].symbol ? NULL : binary_find_unwind_range(binary, address);
    name->start = unwound ? unwound->start : address;
    return name;
}

static struct name *name_variable(const struct binary *binary, guint64 address)
{
    struct name *name = name_new(address, 1);
    GElf_Off offset = 0;
    GElf_Sym entry = {0};
    const char *symbol =
        dwfl_module_addrinfo(binary->module, address, &offset, &entry, NULL, NULL, NULL);

    if (symbol && offset < entry.st_size) {
        name->frames[0].symbol = symbol;
        name->start = address - offset;
    }
    return name;
}

const struct name *binary_name(struct binary *binary, enum name_kind kind, guint64 address)
{
    if (!names_find(&binary->names, kind, address)) {
        g_autofree struct name *name =
            kind == NAME_OF_CODE ? name_code(binary, address) : name_variable(binary, address);
        names_offer(&binary->names, kind, name);
    }
    return names_find(&binary->names, kind, address);
}

/* With cgo, it has versioned imports from libc. */
static bool is_pure_go(Elf *elf)
{
    GElf_Shdr header;

    return elf_find_section(elf, ".go.buildinfo", &header) &&
           !(elf_find_section(elf, ".gnu.version_r", &header) && header.sh_size);
}

static guint64 first_loaded_address(Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            return segment.p_vaddr;
    return 0;
}

struct file_facts binary_file_facts(const struct binary *binary)
{
    return (struct file_facts){true, is_pure_go(binary->elf), first_loaded_address(binary->elf),
                               binary->debug_trouble};
}
