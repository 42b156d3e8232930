# shellcheck shell=sh disable=SC2034 # configure reads this
port_default_cflags='-Os -g -mcpu=cortex-m3'
port_cflags='-mthumb -mgeneral-regs-only'
port_lint_flags='--target=thumbv7m-none-eabi'
