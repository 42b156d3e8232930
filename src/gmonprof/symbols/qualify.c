#include "symbols/qualify.h"

#include <dwarf.h>
#include <glib.h>
#include <stdbool.h>

enum { MOST_REFERENCES = 8 };

Dwarf_Die qualify_find_declaration(Dwarf_Die function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;

    for (int i = 0; i < MOST_REFERENCES; i++) {
        if (!dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &attribute)
                                   ?: dwarf_attr(&function, DW_AT_specification, &attribute),
                               &origin))
            break;
        function = origin;
    }
    return function;
}

/* Entries are in depth-first order, so the last child that starts by the target holds it. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *target)
{
    Dwarf_Die die;

    if (dwarf_child(scope, &die) != 0)
        return false;
    do
        *scope = die;
    while (dwarf_siblingof(&die, &die) == 0 && die.addr <= target->addr);
    return scope->addr < target->addr;
}

/* gcc gives a lambda's line only for its members. */
static int first_line(Dwarf_Die *class)
{
    Dwarf_Die member;
    int line = 0;

    if (dwarf_decl_line(class, &line) != 0 && dwarf_child(class, &member) == 0)
        while (dwarf_decl_line(&member, &line) != 0 && dwarf_siblingof(&member, &member) == 0)
            continue;
    return line;
}

static void append_name(GString *name, Dwarf_Die *declaration, guint depth);

/* A lambda's class has no name. A member function's scopes are where it was declared. */
static void append_scope(GString *name, Dwarf_Die *scope, guint depth)
{
    Dwarf_Die declaration = qualify_find_declaration(*scope);
    int tag = dwarf_tag(scope);

    if (declaration.addr != scope->addr && depth < MOST_REFERENCES)
        append_name(g_string_truncate(name, 0), &declaration, depth + 1);
    else if (dwarf_diename(scope) || tag == DW_TAG_namespace)
        g_string_append(name, dwarf_diename(scope) ?: "(anonymous namespace)");
    else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
        g_string_append_printf(name, "{line %d}", first_line(scope));
    else
        return;
    g_string_append(name, "::");
}

static void append_name(GString *name, Dwarf_Die *declaration, guint depth)
{
    Dwarf_Die scope;

    if (dwarf_diecu(declaration, &scope, NULL, NULL))
        while (step_towards(&scope, declaration))
            append_scope(name, &scope, depth);
    g_string_append(name, dwarf_diename(declaration) ?: "");
}

char *qualify_name(Dwarf_Die *declaration)
{
    GString *name = g_string_new("");

    append_name(name, declaration, 0);
    return g_string_free(name, false);
}
