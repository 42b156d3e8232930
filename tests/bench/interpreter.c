/* Runs a JavaScript file in Duktape, whose source is in Debian's duktape-dev. */
#include <duktape.h>
#include <stdio.h>

int main(void)
{
    static char script[1 << 16];
    size_t size = fread(script, 1, sizeof script, stdin);
    duk_context *context = duk_create_heap_default();
    int has_failed = duk_peval_lstring(context, script, size);

    puts(duk_safe_to_string(context, -1));
    return has_failed;
}
