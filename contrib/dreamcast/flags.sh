# shellcheck shell=sh disable=SC2034 # configure reads this
port_default_cflags='-O2 -g'
# Otherwise GCC calls abort where it sees a null pointer, and there may be none to call.
port_cflags='-ml -fno-pic -fno-isolate-erroneous-paths-dereference'
port_lint_flags='--target=mipsel-none-elf' # clang has no SuperH

case "${host_alias-} ${CFLAGS-}" in
*-linux-*-fplugin=*)
    port_cflags="$port_cflags -DGMON_COMPILER_IS_MENDED"
    ;;
*-linux-*)
    # Debian's GCC drops tests of pointers when it optimizes. The last -O wins.
    CFLAGS="${CFLAGS--g} -O0"
    echo "configure: building with -O0, since this compiler's optimizer makes wrong SH-4 code"
    ;;
*)
    # The floating point ABI of the user's KallistiOS. The rest of KOS_CFLAGS might hold -pg.
    port_cflags="$port_cflags ${KOS_SH4_PRECISION-}"
    ;;
esac

if test "${with_sdk-}" = no; then
    :
elif test -z "${KOS_BASE-}"; then
    port_error="KOS_BASE is not set. Source KallistiOS's environ.sh, or use --without-sdk"
elif test ! -f "$KOS_BASE/include/kos/thread.h"; then
    port_error="KOS_BASE is $KOS_BASE, which is not KallistiOS: it has no include/kos/thread.h"
elif test ! -f "$KOS_BASE/include/kos/irq.h"; then
    port_error="the KallistiOS in KOS_BASE, $KOS_BASE, is too old: it has no include/kos/irq.h"
else
    port_cflags="$port_cflags -D__DREAMCAST__ -D_arch_dreamcast -D_arch_sub_${KOS_SUBARCH:-pristine}"
    port_cflags="$port_cflags -isystem $KOS_BASE/include -isystem $KOS_BASE/kernel/arch/dreamcast/include"
fi
