/* The R5900 cannot divide 64 bits, and Debian's libgcc is for processors that can. */
#include <stdint.h>

uint64_t __udivdi3(uint64_t number, uint64_t divisor);
uint64_t __umoddi3(uint64_t number, uint64_t divisor);

uint64_t __udivdi3(uint64_t number, uint64_t divisor)
{
    uint64_t quotient = 0;

    for (int bit = 63; bit >= 0; bit--) {
        if (number >> bit >= divisor) {
            number -= divisor << bit;
            quotient |= UINT64_C(1) << bit;
        }
    }
    return quotient;
}

uint64_t __umoddi3(uint64_t number, uint64_t divisor)
{
    for (int bit = 63; bit >= 0; bit--)
        number -= number >> bit >= divisor ? divisor << bit : 0;
    return number;
}
