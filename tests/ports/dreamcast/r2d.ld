/* QEMU loads a raw image at this address, and starts at its first byte. */
ENTRY(reset)
SECTIONS
{
    . = 0x8c800000;
    .text : { KEEP(*(.reset)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    . = ALIGN(4096); /* QEMU is slow to write to a page that holds code */
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }
    stack_top = ALIGN(8) + 0x10000;
    /DISCARD/ : { *(.note.*) *(.eh_frame) }
}
