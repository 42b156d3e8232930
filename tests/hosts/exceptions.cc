/* C++ exceptions in several threads; the runtime's own unwinder must stay in charge.
 * flags: -fno-reorder-blocks-and-partition
 * expect: thrower=1500 */
#include "host.h"
#include <stdexcept>
extern "C" __attribute__((noipa)) void thrower(void)
{
    FOR_CPU_MS (500)
        for (int i = 0; i < 50; i++)
            try {
                throw std::runtime_error("x");
            } catch (const std::exception &) {
            }
}
static void *work(void *unused)
{
    thrower();
    return unused;
}
int main()
{
    Dl_info owner;
    run_threads(3, work);
    dladdr(dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"), &owner);
    puts(basename(owner.dli_fname));
}
