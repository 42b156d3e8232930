# shellcheck shell=sh disable=SC2034 # configure reads this
port_default_cflags='-Os -g'
# With POSIX's names visible, newlib 3's sys/types.h does not compile beside the SPU's sys/sched.h.
port_cflags='-std=c11'
# clang has no SPU target. PowerPC has its byte order and the sizes of its types.
port_lint_flags='--target=powerpc-none-eabi -nostdlibinc'
