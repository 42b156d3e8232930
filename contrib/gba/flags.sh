# shellcheck shell=sh disable=SC2034 # configure reads this
port_default_cflags='-O2 -g -mthumb'
port_cflags='-mcpu=arm7tdmi -mthumb-interwork'
port_lint_flags='--target=armv4t-none-eabi'
