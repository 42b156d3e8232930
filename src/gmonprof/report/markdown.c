#include "report/markdown.h"

#include <glib.h>
#include <string.h>

void markdown_put_code(FILE *out, const char *text, bool is_in_table)
{
    g_autoptr(GString) code = g_string_new(text);
    gsize longest = 0;

    if (!text[0])
        return;
    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
        longest = MAX(longest, strspn(run, "`"));
    /* A bar ends a cell even in a code span, and readers differ on one after a backslash. */
    if (is_in_table) {
        g_string_replace(code, "\\|", "\\x5c|", 0);
        g_string_replace(code, "|", "\\|", 0);
    }
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    const char *padding = longest ? " " : "";
    fprintf(out, "%s%s%s%s%s", fence, padding, code->str, padding, fence);
}
