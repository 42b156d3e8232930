#include "names.h"

#include "profiler.h"

#include "channels.h"
#include "gmon_spu.h"

#include <sys/linux_syscalls.h>

enum { MOST_DIGITS = 20, NAME_SIZE = sizeof "gmon.live" + 3 * (1 + MOST_DIGITS) };

static uint64_t context_id;
static char profile_path[NAME_SIZE];
static char live_path[NAME_SIZE];

static char *append_number(char *end, uint64_t number)
{
    if (number >= 10)
        end = append_number(end, number / 10);
    *end = (char)('0' + number % 10);
    return end + 1;
}

/* getpid() is 1 on every SPU. */
static void compose(char *name, uint64_t context, const char *suffix)
{
    const uint64_t numbers[] = {(uint64_t)linux_getpid(), context, gmon_spu_image_address()};
    char *end = name + sizeof "gmon" - 1;

    gmon_copy(name, "gmon", sizeof "gmon");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        *end++ = '-';
        end = append_number(end, numbers[i]);
    }
    gmon_copy(end, suffix, gmon_text_size(suffix));
}

void gmon_spu_set_context(uint64_t context)
{
    context_id = context;
    profile_path[0] = live_path[0] = '\0';
}

const char *gmon_spu_path(void)
{
    if (!context_id)
        return "gmon.out";
    if (!profile_path[0])
        compose(profile_path, context_id, ".out");
    return profile_path;
}

/* No two contexts may share this file, so one that has given no id goes by its PPE thread. */
const char *gmon_spu_live_path(void)
{
    if (!live_path[0])
        compose(live_path, context_id ? context_id : (uint64_t)linux_gettid(), ".live");
    return live_path;
}
