# shellcheck shell=sh disable=SC2034 # configure reads this
port_default_cflags='-O2 -g -mthumb'
port_cflags='-mcpu=arm7tdmi -mthumb-interwork -ffixed-r8 -ffixed-r9 -ffixed-r10 -ffixed-r11' # Thumb is slow to save these
port_lint_flags='--target=armv4t-none-eabi'
