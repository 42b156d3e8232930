#include "symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#define STUB_SUFFIX "@plt"

/* Bounds for names that templates have blown up. */
enum { LONGEST_MANGLED = 8192, LONGEST_DEMANGLED = 65536 };

char *symbol_fold(const char *symbol)
{
    static GRegex *suffixes;

    if (!strpbrk(symbol, ".@") || g_str_has_suffix(symbol, STUB_SUFFIX))
        return g_strdup(symbol);
    if (!suffixes)
        suffixes = g_regex_new("(?<=.)(\\.(cold|isra|part|constprop|lto_priv|llvm|localalias|clone|"
                               "__uniq|__part|specialized)(\\.\\d+)?)*(@@?[\\w.]+)?$",
                               G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_replace_literal(suffixes, symbol, -1, 0, "", 0, NULL) ?: g_strdup(symbol);
}

char *symbol_demangle(const char *symbol, bool with_parameters)
{
    bool is_stub = g_str_has_suffix(symbol, STUB_SUFFIX);
    g_autofree char *mangled =
        g_strndup(symbol, strlen(symbol) - (is_stub ? strlen(STUB_SUFFIX) : 0));
    int options = DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0);
    char *demangled = mangled[0] == '_' && strlen(mangled) <= LONGEST_MANGLED
                          ? cplus_demangle(mangled, options)
                          : NULL;
    char *name = g_strdup_printf("%.*s%s", LONGEST_DEMANGLED, demangled ?: mangled,
                                 is_stub ? STUB_SUFFIX : "");

    free(demangled);
    return name;
}
