#include "symbols/demangle.h"

#include <glib.h>
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

#define STUB_SUFFIX "@plt"

/* Each few characters of a symbol can double its name, or the time that it takes. */
enum {
    LONGEST_DEMANGLED = 65536,
    LONGEST_UNTIMED = 128,
    MOST_MICROSECONDS = 100000,
    MOST_TIMEOUTS = 10,
    USUAL_STACK = 8 << 20,
    STACK_PER_CHARACTER = 256, /* libiberty's tables are there, and it recurses */
};

enum ending { DEMANGLING, TOO_LONG, TOO_SLOW };

/* libiberty allocates nothing when it is given a callback, so it can be left by a jump. */
static struct {
    sigjmp_buf escape;
    char text[LONGEST_DEMANGLED];
    size_t length;
    unsigned timeouts;
} demangler;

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

static void take_text(const char *text, size_t length, void *unused)
{
    size_t taken = MIN(length, LONGEST_DEMANGLED - demangler.length);

    (void)unused;
    memcpy(demangler.text + demangler.length, text, taken);
    demangler.length += taken;
    if (taken < length)
        siglongjmp(demangler.escape, TOO_LONG);
}

static void on_timeout(int signal)
{
    (void)signal;
    siglongjmp(demangler.escape, TOO_SLOW);
}

static void set_timer(suseconds_t microseconds)
{
    if (microseconds)
        sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_timeout, .sa_flags = SA_NODEFER},
                  NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static bool is_affordable(size_t length)
{
    struct rlimit stack = {0};

    getrlimit(RLIMIT_STACK, &stack);
    return demangler.timeouts < MOST_TIMEOUTS &&
           length <= MIN(stack.rlim_cur, USUAL_STACK) / STACK_PER_CHARACTER;
}

/* Rust first, since its older symbols are valid C++ too. */
static bool demangle(const char *symbol, int options)
{
    const bool is_timed = strlen(symbol) > LONGEST_UNTIMED;
    volatile bool is_done = false;

    if (is_timed && !is_affordable(strlen(symbol)))
        return false;
    demangler.length = 0;
    switch (sigsetjmp(demangler.escape, false)) {
    case DEMANGLING:
        if (rust_demangle_callback(symbol, options, take_text, NULL))
            return true;
        demangler.length = 0;
        if (is_timed)
            set_timer(MOST_MICROSECONDS);
        is_done =
            cplus_demangle_v3_callback(symbol, options | DMGL_NO_RECURSE_LIMIT, take_text, NULL);
        break;
    case TOO_LONG:
        is_done = true;
        break;
    default:
        demangler.timeouts++;
    }
    if (is_timed)
        set_timer(0);
    return is_done;
}

char *symbol_demangle(const char *symbol, bool with_parameters)
{
    bool is_stub = g_str_has_suffix(symbol, STUB_SUFFIX);
    g_autofree char *mangled =
        g_strndup(symbol, strlen(symbol) - (is_stub ? strlen(STUB_SUFFIX) : 0));

    if (mangled[0] != '_' || !demangle(mangled, DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0)))
        return g_strndup(symbol, LONGEST_DEMANGLED);
    return g_strdup_printf("%.*s%s", (int)demangler.length, demangler.text,
                           is_stub ? STUB_SUFFIX : "");
}
