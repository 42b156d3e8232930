#include "guest.h"

#include "fingerprints.h"
#include "settings.h"

#include <string.h>

struct guest guest;

static void read_words(void)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *text = NULL;
    gsize size = 0;

    g_file_get_contents("/proc/self/cmdline", &text, &size, NULL);
    for (gsize at = 0; at < size; at += strlen(text + at) + 1)
        g_strv_builder_add(words, text + at);
    guest.command = guest.words = g_strv_builder_end(words);
}

/* With no ELF file of the kernel, the first of them stands in as the program. */
static void add_binaries(void)
{
    guest.kernel = guest.program;
    for (guint i = 0; i < settings.guests->len; i++) {
        const struct binary *first = fingerprints_add(g_ptr_array_index(settings.guests, i));
        guest.program = first ? guest.program ?: first : NULL;
        if (!first)
            return;
    }
}

void guest_find_firmware(void)
{
    const char *path = settings.firmware;

    guest.is_system = true;
    read_words();
    for (char **word = guest.words; !path && *word; word++)
        if (g_str_equal(*word, "-kernel") || g_str_equal(*word, "--kernel"))
            path = word[1];
    guest.program = path ? binary_open(path) : NULL;
    if (settings.guests && (guest.program || !settings.firmware))
        add_binaries();
    else if (!path)
        complain("name the firmware's ELF file with elf=FILE, or gmonprof record --elf FILE");
    else if (!guest.program)
        complain("%s is not a readable ELF file; name the firmware's with elf=FILE, or gmonprof "
                 "record --elf FILE",
                 path);
}

void guest_find_program(const char *path)
{
    read_words();
    guest.program = path ? binary_open(path) : NULL;
    if (!guest.program) {
        complain("%s is not a readable ELF file, so it is not profiled", path ?: "the program");
        return;
    }
    for (char **word = guest.words; word[0] && word[1] && guest.command == guest.words; word++)
        if (!g_str_equal(word[0], "-0") && binary_open(word[1]) == guest.program)
            guest.command = word + 1;
}
