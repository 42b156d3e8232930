# shellcheck shell=sh disable=SC2034,SC2154 # configure reads this
port_default_cflags='-O2 -g'
port_cflags='-mcpu=750 -fno-pic -msdata=none'
port_lint_flags='--target=powerpc-none-eabi'
if [ "$with_sdk" != no ]; then
    port_cflags="$port_cflags -DGEKKO -DHW_DOL -isystem '$DEVKITPRO/libogc/include'"
    [ -f "$DEVKITPRO/libogc/include/ogc/system.h" ] ||
        port_error="DEVKITPRO must hold libogc, but there is no $DEVKITPRO/libogc/include/ogc/system.h"
fi
