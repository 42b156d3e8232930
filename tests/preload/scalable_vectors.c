/* Frames whose size depends on the length of SVE's vectors, at two lengths. For aarch64. */
#include "host.h"

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#include <sys/prctl.h>

BURNER(hot)

__attribute__((noipa)) static svint64_t inner(svint64_t vector)
{
    hot(200);
    return svadd_x(svptrue_b64(), vector, vector);
}

__attribute__((noipa)) static long outer(void)
{
    svint64_t vector = svindex_s64(1, 1);

    hot(1);
    return svaddv(svptrue_b64(), svmul_x(svptrue_b64(), inner(vector), vector));
}

int main(void)
{
    for (int bytes = 16; bytes <= 64; bytes *= 4) {
        SHOW(prctl(PR_SVE_SET_VL, bytes));
        SHOW(outer());
    }
}
#endif
