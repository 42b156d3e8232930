/* Usage: run_gba ROM SAVE. Runs a cartridge in mGBA until its main returns, and prints its text. */
#include <mgba/flags.h>

#include <mgba-util/vfs.h>
#include <mgba/core/core.h>
#include <mgba/core/log.h>
#include <mgba/gba/core.h>

enum { TEXT = 0x0203f000, STATUS = 0x0203fffc, MOST_FRAMES = 5000 };

static void log_nothing(struct mLogger *logger, int category, enum mLogLevel level,
                        const char *format, va_list arguments)
{
    (void)logger, (void)category, (void)level, (void)format, (void)arguments;
}

int main(int count, char **arguments)
{
    static struct mLogger logger = {.log = log_nothing};
    struct mCore *core = GBACoreCreate();

    mLogSetDefaultLogger(&logger);
    if (count != 3 || !core->init(core))
        return 2;
    mCoreInitConfig(core, NULL);
    if (!mCoreLoadFile(core, arguments[1]) ||
        !core->loadSave(core, VFileOpen(arguments[2], O_RDWR | O_CREAT)))
        return 2;
    core->reset(core);
    for (int frame = 0; frame < MOST_FRAMES && !core->busRead32(core, STATUS); frame++)
        core->runFrame(core);
    for (uint32_t at = TEXT; core->busRead8(core, at); at++)
        putchar((int)core->busRead8(core, at));
    bool is_good = core->busRead32(core, STATUS) == 0x100;
    core->deinit(core);
    return !is_good;
}
