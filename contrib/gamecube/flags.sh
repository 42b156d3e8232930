# shellcheck shell=sh disable=SC2034,SC2154 # configure reads this
port_default_cflags='-O2 -g'
# GCC would otherwise copy 64 bits through the FPU, which is off in an interrupt.
port_cflags='-mcpu=750 -fno-pic -msdata=none -msoft-float'
port_lint_flags='--target=powerpc-none-eabi'
if [ "$with_sdk" != no ]; then
    port_cflags="$port_cflags -DGEKKO -DHW_DOL -isystem '$DEVKITPRO/libogc/include'"
    [ -f "$DEVKITPRO/libogc/include/ogc/system.h" ] ||
        port_error="DEVKITPRO must hold libogc, but there is no $DEVKITPRO/libogc/include/ogc/system.h"
fi
