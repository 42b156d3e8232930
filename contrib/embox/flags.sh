# shellcheck shell=sh disable=SC2034 # configure reads this
# The ABI of Embox's arm/qemu template.
port_default_cflags='-Os -g -march=armv5te -mfpu=vfp -mfloat-abi=hard'
# The -pg stub does not save the floating point arguments, so the library keeps out of them.
port_cflags='-marm -ffixed-d0 -ffixed-d1 -ffixed-d2 -ffixed-d3 -ffixed-d4 -ffixed-d5 -ffixed-d6 -ffixed-d7'
port_lint_flags='--target=armv5te-none-eabi'
