#include "code_map.h"

#include "guest.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct mapping {
    guint64 start;
    guint64 end;
    guint64 offset;
    const char *path; /* null for no file, or once `binary` has been looked for */
    const struct binary *binary;
};

static atomic_bool is_fresh;
static char *listing;
static GArray *mappings;

void code_map_expire(void)
{
    atomic_store_explicit(&is_fresh, false, memory_order_relaxed);
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static struct mapping parse_line(char *line)
{
    struct mapping mapping = {.start = g_ascii_strtoull(line, &line, 16)};

    mapping.end = g_ascii_strtoull(line + 1, &line, 16);
    mapping.offset = g_ascii_strtoull(line + strlen(" rwxp "), &line, 16);
    mapping.path = strchr(line, '/');
    return mapping;
}

/* /proc/self is empty once the first thread has ended. The old list stays if the guest has left no
 * descriptor to read a new one with. */
static void read_mappings(void)
{
    char *text = NULL;

    mappings = mappings ?: g_array_new(false, false, sizeof(struct mapping));
    if (!g_file_get_contents("/proc/thread-self/maps", &text, NULL, NULL)) {
        code_map_expire();
        return;
    }
    g_free(listing);
    listing = text;
    g_array_set_size(mappings, 0);
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        struct mapping mapping = parse_line(line);
        g_array_append_val(mappings, mapping);
    }
}

static int compare_to_mapping(const void *key, const void *member)
{
    const struct mapping *mapping = member;
    guint64 address = (guintptr)key;

    return (address >= mapping->end) - (address < mapping->start);
}

/* Its mapping may have been joined with others, but it has one page. */
static const struct binary *find_vdso(const void *host_address, guint64 *address)
{
    enum { PAGE = 4096 };
    static const struct binary *vdso;
    static const char *vdso_page;
    gsize offset = (guintptr)host_address % PAGE;
    const char *page = (const char *)host_address - offset;

    if (!vdso && page && (vdso = binary_open_vdso(page, PAGE)))
        vdso_page = page;
    return vdso && page == vdso_page && binary_address_of(vdso, offset, address) ? vdso : NULL;
}

const struct binary *code_map_find(const void *host_address, guint64 *address)
{
    if (guest.is_system)
        return binary_holds(guest.program, *address) ? guest.program : NULL;
    if (!atomic_exchange(&is_fresh, true))
        read_mappings();

    struct mapping *mapping = mappings->len ? bsearch(host_address, mappings->data, mappings->len,
                                                      sizeof *mapping, compare_to_mapping)
                                            : NULL;
    if (!mapping)
        return NULL;
    if (mapping->path)
        mapping->binary = binary_open(g_steal_pointer(&mapping->path));
    if (!mapping->binary)
        return find_vdso(host_address, address);
    guint64 offset = mapping->offset + ((guintptr)host_address - mapping->start);
    return binary_address_of(mapping->binary, offset, address) ? mapping->binary : NULL;
}
