# shellcheck shell=sh disable=SC2034 # configure reads this
port_default_cflags='-O2 -g -mthumb'
port_cflags='-mcpu=arm946e-s -DGMON_NDS'
port_lint_flags='--target=armv5te-none-eabi -DGMON_NDS'
