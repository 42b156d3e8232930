/* Passes for libunwind, and says that every step succeeds. */
#include <libunwind.h>

/* Something to relocate, in a run long enough for a packed map. */
static char space[3];
static void *const volatile spaces[] = {space, space + 1, space + 2};

unw_addr_space_t unw_create_addr_space(unw_accessors_t *accessors, int order)
{
    return accessors && !order && spaces[2] == space + 2 ? spaces[0] : 0;
}
int unw_set_caching_policy(unw_addr_space_t any, unw_caching_policy_t policy)
{
    return !any || policy;
}
int unw_init_remote(unw_cursor_t *cursor, unw_addr_space_t any, void *argument)
{
    return !cursor || !any || !argument;
}
int unw_step(unw_cursor_t *cursor)
{
    return cursor != 0;
}
int unw_get_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t *value)
{
    *value = (unw_word_t)cursor + number;
    return 0;
}
int UNW_OBJ(dwarf_search_unwind_table)(void)
{
    return 0;
}
