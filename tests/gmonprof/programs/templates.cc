namespace shapes
{
template <typename T> struct Grid {
    static __attribute__((always_inline)) T twice(volatile T *value)
    {
        return *value * 2;
    }
    __attribute__((noinline)) T area(volatile T *side) const
    {
        return twice(side) + 1;
    }
};
template struct Grid<int>;
} // namespace shapes
