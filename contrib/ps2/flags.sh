# shellcheck shell=sh disable=SC2034,SC2154 # configure reads this
port_default_cflags='-O2 -g'
port_cflags='-mabi=n32 -mno-abicalls -fno-pic -G0'
port_lint_flags='--target=mips64el-unknown-elf -mabi=n32'
if [ "$with_sdk" != no ]; then
    port_cflags="$port_cflags -D_EE -isystem '$PS2SDK/ee/include' -isystem '$PS2SDK/common/include'"
    [ -f "$PS2SDK/ee/include/timer_alarm.h" ] ||
        port_error="PS2SDK must name an installed ps2sdk, but there is no $PS2SDK/ee/include/timer_alarm.h"
fi
