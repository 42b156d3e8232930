/* Local functions: one is only inlined, and one also has code of its own. */
static volatile int sink;

namespace
{
struct Counter {
    static __attribute__((always_inline)) void bump()
    {
        sink = sink + 1;
    }
};
} // namespace

static inline __attribute__((always_inline)) void scale(int factor)
{
    sink = sink * factor;
}

void (*pointer)(int) = scale;

extern "C" void run(int factor)
{
    Counter::bump();
    scale(factor);
}
