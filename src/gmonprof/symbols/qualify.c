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

static const char *name_of_scope(Dwarf_Die *scope)
{
    int tag = dwarf_tag(scope);

    return dwarf_diename(scope)
               ?: tag == DW_TAG_namespace                                ? "(anonymous namespace)"
              : tag == DW_TAG_structure_type || tag == DW_TAG_class_type ? "{unnamed}"
                                                                         : NULL;
}

char *qualify_name(Dwarf_Die *declaration)
{
    GString *name = g_string_new("");
    Dwarf_Die scope;

    if (dwarf_diecu(declaration, &scope, NULL, NULL))
        while (step_towards(&scope, declaration))
            if (name_of_scope(&scope))
                g_string_append_printf(name, "%s::", name_of_scope(&scope));
    g_string_append(name, dwarf_diename(declaration) ?: "");
    return g_string_free(name, false);
}
