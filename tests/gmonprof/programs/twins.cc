/* Local functions that g++ gives no mangled names. With -DCOPY, one has code of its own. */
static volatile int sink;

#define INLINED __attribute__((always_inline))

static inline INLINED void work(int amount)
{
    sink = sink * amount;
}

#ifdef COPY
void (*pointer)(int) = work;
#else
static inline INLINED void work(double amount)
{
    sink = sink + (int)amount;
}

struct Owner {
    void run(int amount);
};

void Owner::run(int amount)
{
    auto first = [](int by) INLINED { sink = sink - by; };
    auto second = [](int by) INLINED { sink = sink ^ by; };

    work(amount);
    work(amount * 0.5);
    first(amount);
    second(amount);
}
#endif
