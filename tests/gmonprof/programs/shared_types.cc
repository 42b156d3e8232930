/* What dwz moves out of a binary: declarations that it has in common with another. */
namespace shapes
{
class Grid
{
    volatile int side = 3;

  public:
    __attribute__((always_inline)) int area() const
    {
        return side * side;
    }
};
} // namespace shapes

namespace
{
struct Counter {
    static __attribute__((always_inline)) inline int bump(const shapes::Grid &grid)
    {
        return grid.area() + 7;
    }
};
} // namespace

extern "C" int run(const shapes::Grid &grid)
{
    return Counter::bump(grid) * grid.area();
}
