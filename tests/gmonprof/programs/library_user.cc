/* Spends nearly all its time in the standard library, on two threads: 300 ms in each of three jobs.
 */
#include "host.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace shop
{
struct Order {
    std::string name;
    int count;
};

std::ostream &operator<<(std::ostream &out, const Order &order)
{
    return out << order.name << ' ' << order.count << ' ' << order.count * 0.5;
}

template <typename Key> __attribute__((noinline)) size_t tally(const std::vector<Key> &keys)
{
    std::map<Key, int> counts;
    for (const Key &key : keys)
        counts[key]++; /* counting */
    return counts.size();
}

__attribute__((noinline)) size_t print(const std::vector<std::string> &names)
{
    std::ostringstream out;
    for (const std::string &name : names)
        out << Order{name, static_cast<int>(name.size())};
    return out.str().size();
}
} // namespace shop

int main()
{
    std::vector<std::string> names;
    std::vector<int> numbers;
    volatile size_t sink = 0;

    for (int i = 0; i < 5000; i++) {
        numbers.push_back(i * 7919 % 4001);
        names.push_back("customer number " + std::to_string(numbers.back()));
    }
    std::thread printer([&] {
        pthread_setname_np(pthread_self(), "printer");
        FOR_CPU_MS (300)
            sink = shop::print(names);
    });
    FOR_CPU_MS (300)
        sink = shop::tally(names);
    FOR_CPU_MS (300)
        sink = shop::tally(numbers);
    printer.join();
}
